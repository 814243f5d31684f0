import { madd } from '../common/madd';
import { Arena } from './arena';
import { Fft } from './fft';
import { add, all, at, mul, put, setFloat, spread } from './lanes';

/** Samples from one frame to the next. */
export const HOP = 160;
export const SAMPLE_RATE: f64 = 16000;

/** A taper whose length is a multiple of 4. */
export class Window {
  readonly length: i32;
  readonly weights: usize;

  /** `shape` gives the weight at a position from -1, the first sample, to 1, the last. */
  constructor(arena: Arena, length: i32, shape: (position: f64) => f64) {
    const weights = arena.scalars(length);
    for (let n = 0; n < length; n++) setFloat(weights, n, shape((2.0 * n) / (length - 1) - 1));
    this.length = length;
    this.weights = weights;
  }

  /** Fills the transform's input with the tapered frames, then zeros. `frames` may be that input. */
  apply(frames: usize, fft: Fft): void {
    const length = this.length;
    const weights = this.weights;
    const input = fft.input;
    for (let n = 0; n < length; n += 2) {
      put(input, n, mul(at(frames, n), spread(weights, n)));
      put(input, n + 1, mul(at(frames, n + 1), spread(weights, n + 1)));
    }
    memory.fill(input + ((<usize>length) << 4), 0, (<usize>(fft.size - length)) << 4);
  }
}

export function hamming(position: f64): f64 {
  return 0.54 + 0.46 * Math.cos(Math.PI * position);
}

export function gaussian(position: f64): f64 {
  return Math.exp((-0.5 * position * position) / (0.4 * 0.4));
}

/** The sum of squares of `length` vectors, a multiple of 4. */
export function energyOf(frames: usize, length: i32): v128 {
  let a = all(0);
  let b = a;
  let c = a;
  let d = a;
  for (let from = frames; from < frames + ((<usize>length) << 4); from += 64) {
    a = madd(v128.load(from), v128.load(from), a);
    b = madd(v128.load(from, 16), v128.load(from, 16), b);
    c = madd(v128.load(from, 32), v128.load(from, 32), c);
    d = madd(v128.load(from, 48), v128.load(from, 48), d);
  }
  return add(add(a, b), add(c, d));
}
