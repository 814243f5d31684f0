/** A time on a recording's own clock, as a player shows it, or a length of time. */
export type Seconds = number;

/** The half-open span from `start` up to `end`. */
export interface Interval {
  readonly start: Seconds;
  readonly end: Seconds;
}

export function duration(span: Interval): Seconds {
  return span.end - span.start;
}

/** The time that two spans share; 0 when they only touch or lie apart. */
export function overlap(a: Interval, b: Interval): Seconds {
  return Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));
}

/** Orders spans by start, then by end. */
export function byTime(a: Interval, b: Interval): number {
  return a.start - b.start || a.end - b.end;
}

/** The time covered by any span, as sorted, separate spans. Gaps of at most `gap` are closed. */
export function union(spans: readonly Interval[], gap: Seconds = 0): Interval[] {
  const merged: Interval[] = [];
  for (const { start, end } of spans.toSorted(byTime)) {
    const last = merged.at(-1);
    if (last && start <= last.end + gap)
      merged[merged.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else merged.push({ start, end });
  }
  return merged;
}

/** The parts of `whole` that no hole covers. */
export function subtract(whole: Interval, holes: readonly Interval[]): Interval[] {
  const rest: Interval[] = [];
  let start = whole.start;
  for (const hole of union(holes.filter((span) => overlap(span, whole) > 0))) {
    if (hole.start > start) rest.push({ start, end: hole.start });
    start = hole.end;
  }
  if (start < whole.end) rest.push({ start, end: whole.end });
  return rest;
}
