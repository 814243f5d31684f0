import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { add, all, at, integerAt, mul, pinned, put, setFloat, setInteger, spread, sub } from '../sound/lanes';

/** The last bin of a 1024-point spectrum, and the last point of the logarithmic axis. */
export const LAST = 512;
/** The axis runs from here to 8 kHz. */
export const LOWEST_HERTZ: f64 = 25;
export const OCTAVES: f64 = 8.321928094887362;
const BIN_WIDTH: f64 = 15.625;

/** A bin's place on the axis, in octaves. The constant term stands an octave below bin 1. */
function knot(bin: i32): f64 {
  return Math.log2(Math.max(bin, 0.5) * BIN_WIDTH);
}

/** The peaks of a magnitude spectrum on a logarithmic frequency axis, weighted by the ear's sensitivity. */
export class LogSpectrum {
  /** For each bin: three factors of the spline's forward elimination and one of its back substitution. */
  private elimination: usize;
  /** The bin below each point. */
  private below: usize;
  /** For each point: the weights of the values and of the curvatures of the bins around it. */
  private blend: usize;
  private scratch: usize;

  constructor(arena: Arena) {
    this.elimination = arena.scalars(4 * LAST);
    this.below = arena.scalars(LAST + 1);
    this.blend = arena.scalars(4 * (LAST + 1));
    this.scratch = arena.vectors(LAST + 4);
    this.tabulateElimination();
    this.tabulateBlend();
  }

  /** Writes points 0 to `LAST`. It overwrites `magnitudes`. */
  apply(magnitudes: usize, points: usize): void {
    isolatePeaks(magnitudes, this.scratch);
    const curvatures = this.scratch;
    this.fitSpline(magnitudes, curvatures);
    const below = this.below;
    for (let j = 0, blend = this.blend; j <= LAST; j++, blend += 16) {
      const k = integerAt(below, j);
      const line = madd(at(magnitudes, k), spread(blend, 0), mul(at(magnitudes, k + 1), spread(blend, 1)));
      const curve = madd(at(curvatures, k), spread(blend, 2), madd(at(curvatures, k + 1), spread(blend, 3), line));
      put(points, j, f32x4.pmax(curve, all(0)));
    }
  }

  /** The second derivatives of the natural cubic spline through `values`. */
  private fitSpline(values: usize, curvatures: usize): void {
    const elimination = this.elimination;
    let carried = all(0);
    let stepBefore = sub(at(values, 1), at(values, 0));
    for (let k = 1, factors = elimination + 16; k < LAST; k++, factors += 16) {
      const step = sub(at(values, k + 1), at(values, k));
      const bend = madd(step, spread(factors, 0), mul(stepBefore, spread(factors, 1)));
      carried = madd(carried, spread(factors, 2), bend);
      put(curvatures, k, carried);
      stepBefore = step;
    }
    carried = all(0);
    put(curvatures, 0, carried);
    put(curvatures, LAST, carried);
    for (let k = LAST - 1; k > 0; k--) {
      carried = madd(carried, spread(elimination, 4 * k + 3), at(curvatures, k));
      put(curvatures, k, carried);
    }
  }

  private tabulateElimination(): void {
    let upper: f64 = 0;
    for (let k = 1; k < LAST; k++) {
      const before = knot(k) - knot(k - 1);
      const after = knot(k + 1) - knot(k);
      const pivot = 2 * (before + after) - before * upper;
      upper = after / pivot;
      setFloat(this.elimination, 4 * k, 6 / (after * pivot));
      setFloat(this.elimination, 4 * k + 1, -6 / (before * pivot));
      setFloat(this.elimination, 4 * k + 2, -before / pivot);
      setFloat(this.elimination, 4 * k + 3, -upper);
    }
  }

  private tabulateBlend(): void {
    for (let j = 0; j <= LAST; j++) {
      const place = Math.log2(LOWEST_HERTZ) + (OCTAVES * j) / LAST;
      const k = min(<i32>(2 ** place / BIN_WIDTH), LAST - 1);
      const gap = knot(k + 1) - knot(k);
      const right = (place - knot(k)) / gap;
      const left = 1 - right;
      const weight = 0.5 + Math.atan(3 * ((OCTAVES * (j + 2)) / (LAST + 1) - Math.log2(1.3))) / Math.PI;
      setInteger(this.below, j, k);
      setFloat(this.blend, 4 * j, weight * left);
      setFloat(this.blend, 4 * j + 1, weight * right);
      setFloat(this.blend, 4 * j + 2, (weight * (left * left * left - left) * gap * gap) / 6);
      setFloat(this.blend, 4 * j + 3, (weight * (right * right * right - right) * gap * gap) / 6);
    }
  }
}

/** Zeroes the bins that lie between two peaks and three or more from both, then smooths. */
function isolatePeaks(magnitudes: usize, peaks: usize): void {
  const none = i32x4.splat(0);
  put(peaks, 0, f32x4.gt(at(magnitudes, 0), at(magnitudes, 1)));
  for (let k = 1; k < LAST; k++) {
    const value = at(magnitudes, k);
    put(peaks, k, v128.and(f32x4.gt(value, at(magnitudes, k - 1)), f32x4.ge(value, at(magnitudes, k + 1))));
  }
  put(peaks, LAST, f32x4.gt(at(magnitudes, LAST), at(magnitudes, LAST - 1)));
  put(peaks, LAST + 1, none);
  put(peaks, LAST + 2, none);
  markUpToPeak(peaks, 0, 1);
  markUpToPeak(peaks, LAST, -1);

  // Whether bins k - 1 or k, and k or k + 1, are marked; the loop looks one bin ahead.
  let pairBehind = at(peaks, 0);
  let pairHere = v128.or(pairBehind, at(peaks, 1));
  const quarter = pinned(all(0.25));
  let left = all(0);
  let middle = at(magnitudes, 0);
  for (let k = 0; k < LAST; k++) {
    const pairAhead = v128.or(at(peaks, k + 1), at(peaks, k + 2));
    const near = v128.or(v128.or(pairBehind, pairAhead), at(peaks, k + 3));
    const right = v128.and(at(magnitudes, k + 1), near);
    put(magnitudes, k, mul(add(add(left, right), add(middle, middle)), quarter));
    left = middle;
    middle = right;
    pairBehind = pairHere;
    pairHere = pairAhead;
  }
}

/** Marks the bins from one end up to the nearest peak, which are kept like those around a peak. */
function markUpToPeak(peaks: usize, end: i32, step: i32): void {
  let open = i32x4.splat(-1);
  for (let k = end; k >= 0 && k <= LAST && v128.any_true(open); k += step) {
    const peak = at(peaks, k);
    put(peaks, k, v128.or(peak, open));
    open = v128.andnot(open, peak);
  }
}
