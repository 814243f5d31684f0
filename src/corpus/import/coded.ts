import { duration, type Interval, type Seconds, subtract, union } from '../../core/interval.js';
import { roundTime } from '../time.js';
import type { Medium, Pairing } from './pairing.js';
import type { Source } from './source.js';

/** Uncoded time shorter than this is a disagreement about the file's length. */
const SHORTEST_UNCODED: Seconds = 0.25;
/** Coding has stopped where `least` annotations are followed by a lull of `time`, `ratio` times any between them. */
const LULL = { least: 3, time: 30, ratio: 3 };

/** The time, on the medium's clock, that the annotator did not code. */
export function uncodedSpans(
  source: Source,
  pairing: Pairing,
  marked: readonly Interval[],
  { origin, facts }: Medium,
): Interval[] {
  if (source.coded === 'whole' || facts.duration === undefined) return [];
  const whole = { start: -origin, end: facts.duration - origin };
  const coded =
    marked.length > 0 ? marked : [codedSpan(source, pairing, pairing.extent ?? { start: 0, end: whole.end }, origin)];
  return subtract(whole, coded)
    .filter((span) => duration(span) >= SHORTEST_UNCODED)
    .map(({ start, end }) => ({ start: roundTime(start + origin), end: roundTime(end + origin) }));
}

/** Where no tier marks the coded time, the annotations of all tiers show it. */
function codedSpan({ coded, faults }: Source, { file, tiers }: Pairing, extent: Interval, origin: Seconds): Interval {
  const spans = tiers.flatMap((tier) => tier.annotations);
  const runs = union(spans);
  if (runs.length === 0 || runs[0]!.start >= extent.end) return extent;
  const annotated = { start: runs[0]!.start, end: runs.at(-1)!.end };
  if (coded === 'annotated') return annotated;
  const longestGap = subtract(annotated, runs).reduce((most, gap) => Math.max(most, duration(gap)), 0);
  const isLull = (time: Seconds): boolean =>
    spans.length >= LULL.least && time > Math.max(LULL.time, LULL.ratio * longestGap);
  const start = isLull(annotated.start - extent.start) ? annotated.start : extent.start;
  const end = isLull(extent.end - annotated.end) ? annotated.end : extent.end;
  if (start > extent.start || end < extent.end) {
    const span = `${(start + origin).toFixed(1)} to ${(end + origin).toFixed(1)} s`;
    faults.push({
      severity: 'warning',
      file,
      message: `only ${span} looks coded, so the rest is marked ignore. If all was coded, give --coded whole.`,
    });
  }
  return { start, end };
}
