import { FRAME_RATE } from '../core/frames.js';
import { powerRatio } from './decibels.js';

/** The share of each new frame in the smoothed energy, so that a click does not set the level. */
const SMOOTHING = 0.15;
const PEAK_FALL = powerRatio(-0.5 / FRAME_RATE);
const BACKGROUND_RISE = powerRatio(2 / FRAME_RATE);
const LEAST_HEADROOM = powerRatio(25);

/**
 * How loud the talk in a recording is, judged from the past alone and in proportion to the gain. It is the slowly
 * falling peak of the energy, but stays well above the quietest recent frame. So a room's noise counts as quiet from
 * the first frame on, before anyone has spoken, and however long they then keep silent.
 */
export class RunningLevel {
  private smoothed = 0;
  private peak = 0;
  private background = Number.POSITIVE_INFINITY;

  /** The level after one more frame, whose energy is above 0. */
  next(energy: number): number {
    this.smoothed += SMOOTHING * (energy - this.smoothed);
    this.peak = Math.max(this.smoothed, this.peak * PEAK_FALL);
    this.background = Math.min(energy, this.background * BACKGROUND_RISE);
    return Math.max(this.peak, this.background * LEAST_HEADROOM);
  }
}
