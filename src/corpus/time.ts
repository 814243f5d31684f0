import type { Seconds } from '../core/interval.js';

const CLOCK = /^(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)$/;
const DECIMAL = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?$/i;
/** Thousands set apart in a way that cannot be a decimal mark: 1,234.5, 1.234,5, 1 234,5 or 1'234.5. */
const GROUPED = /^\d{1,3}(?:([.,])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|(?:[\s'’]\d{3})+(?:[.,]\d+)?)$/;

/** Seconds from "83.5", "83,5", "83.5 s", "1:23.5" or "0:01:23,500"; undefined for anything else. */
export function parseTime(text: string): Seconds | undefined {
  const bare = text.trim().replace(/(?<=\d) ?s$/, '');
  if (DECIMAL.test(bare)) return finite(Number(bare.replace(',', '.')));
  if (GROUPED.test(bare)) return parseTime(bare.replace(/[\s'’]|[.,](?=.*[.,])/g, ''));
  const clock = CLOCK.exec(bare);
  if (!clock) return undefined;
  return finite(roundTime(Number(clock[1] ?? 0) * 3600 + Number(clock[2]) * 60 + Number(clock[3]!.replace(',', '.'))));
}

/** To the microsecond, which removes the noise of sums such as 60 + 1.64 and is finer than a sample. */
export function roundTime(time: Seconds): Seconds {
  return Math.round(time * 1e6) / 1e6;
}

/**
 * Given all the times of one table, tells those that cannot be read safely: "1,234" among times with decimal points
 * could be 1.234 or 1234, and so could "1.234" among decimal commas.
 */
export function ambiguousAmong(times: readonly string[]): (time: string) => boolean {
  const couldBeThousands = /^\s*[1-9]\d{0,2}([.,])\d{3}\s*$/;
  const decimalMarks = new Set(
    times.filter((time) => !couldBeThousands.test(time)).map((time) => /([.,])\d+\s*$/.exec(time)?.[1]),
  );
  return (time) => {
    const mark = couldBeThousands.exec(time)?.[1];
    return mark !== undefined && !decimalMarks.has(mark) && decimalMarks.has(mark === '.' ? ',' : '.');
  };
}

function finite(value: number): number | undefined {
  return Number.isFinite(value) ? value : undefined;
}
