import type { Interval, Seconds } from '../core/interval.js';

/** What importing and checking need to know about a media file. */
export interface MediaFacts {
  /** Absent for a still. */
  readonly duration?: Seconds;
  /** Of all sound tracks together; 0 without sound. */
  readonly channels: number;
  readonly hasPicture: boolean;
  /** Equal for files with equal content. */
  readonly fingerprint: string;
}

/** Gives each file's facts, or the message that says why it cannot be read. */
export type Examine = (files: readonly string[]) => Promise<Map<string, MediaFacts | string>>;

/** Annotation tools and decoders disagree about a file's length by up to this, so a label may overrun by as much. */
const OVERRUN: Seconds = 0.05;

/** Whether a label lies further past the end of its recording than clipping can excuse. */
export function overruns(span: Interval, duration: Seconds): boolean {
  return span.end > duration + OVERRUN + 1e-6 || span.start >= duration;
}
