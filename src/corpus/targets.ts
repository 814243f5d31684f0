import { GARBAGE, IGNORE } from '../core/events.js';
import { FRAME_RATE, type FrameRange, frameRange, spanOf } from '../core/frames.js';
import { duration, type Interval, overlap, union } from '../core/interval.js';
import type { Recording, Row } from './corpus.js';

/** The target of a frame that is neither trained on nor scored. */
const UNSCORED = -1;

/** The labels other than `garbage` and `ignore`, by time. */
export function eventsOf(recording: Recording): Row[] {
  return recording.labels.filter((row) => row.label !== GARBAGE && row.label !== IGNORE);
}

/** The time that is marked `ignore` or belongs to another part. */
export function unscoredSpans(recording: Recording): Interval[] {
  return union([...recording.labels.filter((row) => row.label === IGNORE), ...recording.masked]);
}

/**
 * Each frame's index in `classes`, or -1 where it is not scored. Where events overlap the shorter one wins, so that a
 * filler inside a long laugh keeps its frames. An event outside `classes` is background.
 */
export function frameTargets(recording: Recording, classes: readonly string[], range: FrameRange): Int16Array {
  const targets = new Int16Array(range.to - range.from).fill(classes.indexOf(GARBAGE));
  const paint = (span: Interval, target: number): void => {
    const { from, to } = frameRange(span, FRAME_RATE);
    targets.fill(target, Math.max(0, from - range.from), Math.max(0, to - range.from));
  };
  const window = spanOf(range, FRAME_RATE);
  const events = eventsOf(recording).filter((event) => overlap(event, window) > 0 && classes.includes(event.label));
  for (const event of events.sort((a, b) => duration(b) - duration(a))) paint(event, classes.indexOf(event.label));
  for (const span of unscoredSpans(recording)) paint(span, UNSCORED);
  return targets;
}
