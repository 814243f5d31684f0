import { groupBy } from '../../core/collections.js';
import { frameAt } from '../../core/frames.js';
import type { Interval, Seconds } from '../../core/interval.js';
import { quoted } from '../../core/wording.js';
import { errorAt } from '../faults.js';
import { linesOf } from '../text-file.js';
import { parseTime } from '../time.js';
import { type Annotation, type AnnotationFile, flattened, type Tier } from './tier.js';
import { entityOf } from './xml.js';

const CHARACTERS = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', nbsp: '\u00a0', lrm: '', rlm: '' }));

/** Reads WebVTT into one tier for each voice. */
export function parseWebVtt(text: string, file: string): AnnotationFile {
  if (!/^\s*WEBVTT/.test(text)) throw errorAt(file, 1, 'is not WebVTT: it does not begin with "WEBVTT".');
  const cues = parseCues(text, file).flatMap((cue) =>
    cue.label.split(/(?=<v[\s.])/).map((turn) => ({
      speaker: decoded(/^<v(?:\.[^\s>]*)?\s([^>]*)>/.exec(turn)?.[1] ?? ''),
      annotation: { ...cue, label: decoded(turn.replace(/<[^<>]*>/g, '').trim()) },
    })),
  );
  const tiers = [...groupBy(cues, ({ speaker }) => speaker)].map(([name, turns]) => ({
    name,
    speaker: name || undefined,
    annotations: turns.map(({ annotation }) => annotation),
  }));
  return { tiers };
}

export function parseSrt(text: string, file: string): AnnotationFile {
  const annotations = parseCues(text, file).map((cue) => ({
    ...cue,
    label: cue.label.replace(/<\/?(?:[biu]|font[^<>]*)>|\{\\[^{}]*\}/gi, ''),
  }));
  if (annotations.length === 0 && text.trim() !== '')
    throw errorAt(file, 1, 'is not SRT: it has no "start --> end" line.');
  return { tiers: [{ name: '', annotations }] };
}

/** A cue is a timing line and the lines up to the next empty one. Headers, notes and cue numbers lie outside. */
function parseCues(text: string, file: string): Annotation[] {
  const cues: (Interval & { line: number; lines: string[] })[] = [];
  let open: string[] | undefined;
  for (const [index, content] of linesOf(text).entries()) {
    if (content.includes('-->') || (!open && /^\s*\d+:\d\d\S*\s*[-–—]/.test(content))) {
      // Without an empty line before it, the cue's number has gone to the cue before.
      if (open && open.length > 1 && /^\d+$/.test(open.at(-1)!)) open.pop();
      open = [];
      cues.push({ ...parseTiming(content, file, index + 1), line: index + 1, lines: open });
    } else if (content.trim() === '') open = undefined;
    else open?.push(content);
  }
  return cues.map(({ lines, ...cue }) => ({ ...cue, label: lines.join('\n') }));
}

function parseTiming(content: string, file: string, line: number): Interval {
  const [start, end] = content.split('-->').map((side) => parseTime(side.trim().split(/\s/)[0]!));
  if (start !== undefined && end !== undefined) return { start, end };
  throw errorAt(file, line, `expected a timing such as "00:01:02.500 --> 00:01:03.000", but found ${quoted(content)}.`);
}

function decoded(text: string): string {
  return text.replace(/&(?:(\w+)|#(\d{1,6})|#x([\da-f]{1,5}));/gi, (whole, name, decimal, hex) =>
    name ? (CHARACTERS.get(name) ?? whole) : String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16)),
  );
}

export function webVttText(tiers: readonly Tier[]): string {
  const escaped = (text: string): string => text.replace(/[&<>\r\n]|^\s|\s$/g, entityOf);
  const cues = flattened(tiers).map(
    (item) => `\n${timing(item)}\n${item.speaker ? `<v ${escaped(item.speaker)}>` : ''}${escaped(item.label)}\n`,
  );
  return `WEBVTT\n${cues.join('')}`;
}

function timing({ start, end }: Interval): string {
  const clock = (time: Seconds): string => {
    const milliseconds = frameAt(time, 1000);
    const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, '0');
    return hours + new Date(milliseconds).toISOString().slice(13, 23);
  };
  return `${clock(start)} --> ${clock(end)}`;
}
