import { indices, sum } from '../core/collections.js';
import { LOOK_SIZE, type Look } from './look.js';

/** Looks are averaged over this many frames, which calms sensor noise and the points' jitter but keeps a blink. */
const BLOCK = 5;
/** Each block is compared with the one this many before it. */
const LAG = 2;
/** The frames that a face must be followed for before it can count as lively. */
export const FRAMES_TO_JUDGE: number = BLOCK * (LAG + 1);

/** The pixels of a look from the brows to below the mouth. */
const FEATURES = indices(15).flatMap((row) => indices(12).map((column) => (7 + row) * LOOK_SIZE + 6 + column));
/** A blink changes about this many of them. */
const CHANGED_PIXELS = 4;
/** In standard deviations of the face's grey levels. Portraits under heavy noise, or a moving camera, stay below. */
const LEAST_CHANGE = 0.35;
/** Below this eye distance in pixels, noise weighs more and the change must be larger in proportion. */
const SMALL_FACE = 50;

function standardised(values: Float32Array): Float32Array {
  const mean = sum(values) / values.length;
  const deviation = Math.sqrt(sum(values.map((value) => (value - mean) * (value - mean))) / values.length) || 1;
  return values.map((value) => (value - mean) / deviation);
}

/**
 * Tells a living face from a portrait or a profile picture. With the head's motion and the exposure taken out, a picture
 * of a face stays the same however the camera moves, while even a quiet listener blinks and glances.
 */
export class Liveliness {
  private readonly blocks: Float32Array[] = [];
  private readonly sums = new Float32Array(FEATURES.length);
  private frames = 0;

  /** Takes the face's next look and its eye distance. Returns how many more of its frames have proved lively. */
  push(look: Look, eyeDistance: number): number {
    for (let i = 0; i < FEATURES.length; i++) this.sums[i]! += look[FEATURES[i]!]!;
    if (++this.frames % BLOCK !== 0) return 0;
    const block = standardised(this.sums);
    this.sums.fill(0);
    if (this.blocks.push(block) <= LAG) return 0;
    const changes = this.blocks.shift()!.map((earlier, i) => Math.abs(block[i]! - earlier));
    const change = sum(changes.sort().subarray(-CHANGED_PIXELS)) / CHANGED_PIXELS;
    return change > LEAST_CHANGE * Math.max(1, SMALL_FACE / eyeDistance) ? BLOCK : 0;
  }
}
