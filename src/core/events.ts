import type { Interval } from './interval.js';

/** The background class. It covers unlabelled time and yields to any overlapping event. */
export const GARBAGE = 'garbage';
/** Masks a span from training and scoring. */
export const IGNORE = 'ignore';

/** A span with a class. */
export interface LabelledInterval extends Interval {
  readonly label: string;
}

/** One detected laugh, filler, consent or other class. */
export interface VocalEvent extends LabelledInterval {
  /** The class's mean posterior over the event, from 0 to 1. */
  readonly score: number;
  /** Who made the sound: several people for shared laughter, nobody when unsure. */
  readonly participants: readonly string[];
}
