// Event scores. A detected event may match a reference event of the same class if their overlap is at least a fifth of
// their union. Matches are one to one and as many as possible, so no order of events changes a score. A reference event
// that lies half or more in ignored time is left out, and so is an unmatched detection that does.
import { indices, sum } from '../core/collections.js';
import { IGNORE, type LabelledInterval } from '../core/events.js';
import { byTime, duration, type Interval, overlap, union } from '../core/interval.js';
import { addUp, type Bootstrap, type Draws, estimates } from './bootstrap.js';
import { type EventScores, ratio, type Score } from './scores.js';

/** Low enough for loosely placed labels; high enough that one detection over a whole sentence matches nothing. */
export const MIN_OVERLAP = 0.2;
/** Keeps the rounding of times from deciding a case that lies exactly on a limit. */
const ROUNDING = 1e-9;

/** One class's reference in one recording. */
export interface ClassReference {
  readonly events: readonly Interval[];
  readonly ignored: readonly Interval[];
}

export interface EventCounts {
  readonly reference: number;
  readonly detected: number;
  readonly matched: number;
}

function overlapShare(a: Interval, b: Interval): number {
  const shared = overlap(a, b);
  return shared / (duration(a) + duration(b) - shared);
}

/** For each span, the indices of the others that it overlaps. Both lists are in order of time. */
function overlapping(spans: readonly Interval[], others: readonly Interval[]): number[][] {
  let open: number[] = [];
  let next = 0;
  return spans.map((span) => {
    while (next < others.length && others[next]!.start < span.end) open.push(next++);
    open = open.filter((other) => others[other]!.end > span.start);
    return open.filter((other) => overlap(span, others[other]!) > 0);
  });
}

function outside(spans: readonly Interval[], ignored: readonly Interval[]): Interval[] {
  const holes = overlapping(spans, ignored);
  return spans.filter(
    (span, i) => sum(holes[i]!.map((hole) => overlap(span, ignored[hole]!))) < duration(span) / 2 - ROUNDING,
  );
}

/** A maximum bipartite matching, from right to left, by breadth-first search for augmenting paths. */
function maximumMatching(candidates: readonly (readonly number[])[]): Map<number, number> {
  const leftOf = new Map<number, number>();
  const rightOf = new Map<number, number>();
  for (const root of indices(candidates.length)) {
    const reachedFrom = new Map(candidates[root]!.map((right) => [right, root]));
    // A map's iterator also visits what is added on the way, which makes it the queue.
    for (const right of reachedFrom.keys()) {
      const holder = leftOf.get(right);
      if (holder !== undefined) {
        for (const further of candidates[holder]!) if (!reachedFrom.has(further)) reachedFrom.set(further, holder);
        continue;
      }
      for (let free: number | undefined = right; free !== undefined; ) {
        const left: number = reachedFrom.get(free)!;
        const released = rightOf.get(left);
        leftOf.set(free, left);
        rightOf.set(left, free);
        free = released;
      }
      break;
    }
  }
  return leftOf;
}

export function classReference(labels: readonly LabelledInterval[], label: string): ClassReference {
  const ignored = union(labels.filter((span) => span.label === IGNORE));
  return { events: outside(labels.filter((span) => span.label === label).sort(byTime), ignored), ignored };
}

/** The counts of one class in one recording, and `fit`: the sum of the matches' overlaps as shares of their unions. */
export function matchEvents(
  { events, ignored }: ClassReference,
  detections: readonly Interval[],
): EventCounts & { fit: number } {
  const detected = detections.toSorted(byTime);
  const candidates = overlapping(events, detected).map((others, i) =>
    others.filter((other) => overlapShare(events[i]!, detected[other]!) >= MIN_OVERLAP - ROUNDING),
  );
  const matches = maximumMatching(candidates);
  const unmatched = detected.filter((_, index) => !matches.has(index));
  return {
    reference: events.length,
    detected: matches.size + outside(unmatched, ignored).length,
    matched: matches.size,
    fit: sum([...matches].map(([detection, event]) => overlapShare(events[event]!, detected[detection]!))),
  };
}

export function eventRates({
  reference,
  detected,
  matched,
}: EventCounts): Record<'precision' | 'recall' | 'f1', Score> {
  return {
    precision: ratio(matched, detected),
    recall: ratio(matched, reference),
    f1: ratio(2 * matched, reference + detected),
  };
}

export interface EventLists {
  readonly reference: readonly LabelledInterval[];
  readonly detected: readonly LabelledInterval[];
}

/** One class's event scores, and the draws of its F1 for the interval of a mean over classes. */
export function scoreEvents(
  recordings: readonly EventLists[],
  label: string,
  bootstrap: Bootstrap,
): { scores: EventScores; f1: Draws } {
  const tallies = bootstrap.tallies(3);
  for (const [i, { reference, detected }] of recordings.entries()) {
    const counts = matchEvents(
      classReference(reference, label),
      detected.filter((event) => event.label === label),
    );
    const tally = tallies[bootstrap.groupOf[i]!]!;
    tally[0]! += counts.reference;
    tally[1]! += counts.detected;
    tally[2]! += counts.matched;
  }
  const named = (tally: Float64Array): EventCounts => ({
    reference: tally[0]!,
    detected: tally[1]!,
    matched: tally[2]!,
  });
  const draws = bootstrap.draw(tallies, (tally) => eventRates(named(tally)));
  return { scores: { ...estimates(draws), ...named(addUp(tallies)) }, f1: draws.f1 };
}
