// Sequential minimal optimisation with second-order selection (Fan, Chen and Lin, 2005) on a Gram matrix in memory.
// Coefficients carry their class's sign, so the two classes differ only in their bounds. The residual of an example is
// its target less the machine's output without the bias. Float arrays are padded to whole vectors.
import { madd } from './common/madd';

/** Stands in for the curvature between two equal examples. */
const LEAST_CURVATURE: f32 = 1e-12;

let selected: i32 = 0;

/** The largest lane of `values`. Its entry in `places` goes to `selected`. */
function largest(values: v128, places: v128): f32 {
  let top = f32x4.pmax(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  top = f32x4.pmax(top, v128.shuffle<f32>(top, top, 1, 0, 3, 2));
  let place = v128.and(places, f32x4.eq(values, top));
  place = i32x4.max_s(place, v128.shuffle<i32>(place, place, 2, 3, 0, 1));
  selected = max(i32x4.extract_lane(place, 0), i32x4.extract_lane(place, 1));
  return f32x4.extract_lane(top, 0);
}

/** Takes `step` times the difference of two rows off the residuals, and selects the largest one that may rise. */
function updateResiduals(residuals: usize, riseBars: usize, rowA: usize, rowB: usize, step: f32, bytes: usize): f32 {
  const steps = f32x4.splat(step);
  let best = f32x4.splat(-Infinity);
  let bestPlaces = i32x4.splat(0);
  let places = i32x4(0, 1, 2, 3);
  const four = i32x4.splat(4);
  for (let at: usize = 0; at < bytes; at += 16) {
    const residual = madd(steps, f32x4.sub(v128.load(rowB + at), v128.load(rowA + at)), v128.load(residuals + at));
    v128.store(residuals + at, residual);
    const candidate = f32x4.sub(residual, v128.load(riseBars + at));
    bestPlaces = i32x4.max_s(bestPlaces, v128.and(places, f32x4.gt(candidate, best)));
    best = f32x4.pmax(best, candidate);
    places = i32x4.add(places, four);
  }
  return largest(best, bestPlaces);
}

/** Selects the partner that gains most by falling, and returns the largest violation of optimality. */
function selectPartner(
  residuals: usize,
  fallBars: usize,
  diagonal: usize,
  row: usize,
  own: f32,
  top: f32,
  bytes: usize,
): f32 {
  const tops = f32x4.splat(top);
  const owns = f32x4.splat(own);
  const zero = f32x4.splat(0);
  const least = f32x4.splat(LEAST_CURVATURE);
  const four = i32x4.splat(4);
  let violation = zero;
  let best = zero;
  let bestPlaces = i32x4.splat(0);
  let places = i32x4(0, 1, 2, 3);
  for (let at: usize = 0; at < bytes; at += 16) {
    const gap = f32x4.pmax(zero, f32x4.sub(f32x4.sub(tops, v128.load(residuals + at)), v128.load(fallBars + at)));
    const shared = v128.load(row + at);
    const curvature = f32x4.sub(f32x4.add(owns, v128.load(diagonal + at)), f32x4.add(shared, shared));
    const gain = f32x4.div(f32x4.mul(gap, gap), f32x4.pmax(least, curvature));
    bestPlaces = i32x4.max_s(bestPlaces, v128.and(places, f32x4.gt(gain, best)));
    best = f32x4.pmax(best, gain);
    violation = f32x4.pmax(violation, gap);
    places = i32x4.add(places, four);
  }
  const worst = largest(violation, places);
  largest(best, bestPlaces);
  return worst;
}

function coefficientAt(array: usize, example: i32): f64 {
  return load<f64>(array + ((<usize>example) << 3));
}

function floatAt(array: usize, example: i32): f32 {
  return load<f32>(array + ((<usize>example) << 2));
}

/** Stores a coefficient, and bars the example from moving past a bound that it has reached. */
function place(example: i32, value: f64, coefficients: usize, bounds: usize, riseBars: usize, fallBars: usize): void {
  const bound = coefficientAt(bounds, example);
  store<f64>(coefficients + ((<usize>example) << 3), value);
  store<f32>(riseBars + ((<usize>example) << 2), value < max(bound, 0) ? 0 : Infinity);
  store<f32>(fallBars + ((<usize>example) << 2), value > min(bound, 0) ? 0 : Infinity);
}

/**
 * Improves `coefficients`, each between 0 and its signed bound, until no violation exceeds `tolerance`. Rows of `gram`
 * are `count` floats apart. `work` has room for three padded float arrays. Returns the steps taken.
 */
export function optimise(
  gram: usize,
  count: i32,
  coefficients: usize,
  bounds: usize,
  residuals: usize,
  work: usize,
  tolerance: f32,
  maxSteps: i32,
): i32 {
  const stride = (<usize>count) << 2;
  const bytes = (stride + 15) & ~15;
  const diagonal = work;
  const riseBars = work + bytes;
  const fallBars = riseBars + bytes;
  for (let at: usize = 0; at < 2 * bytes; at += 4) store<f32>(riseBars + at, Infinity);
  for (let i = 0; i < count; i++) {
    store<f32>(diagonal + ((<usize>i) << 2), floatAt(gram + <usize>i * stride, i));
    place(i, coefficientAt(coefficients, i), coefficients, bounds, riseBars, fallBars);
  }
  let top = updateResiduals(residuals, riseBars, gram, gram, 0, bytes);
  for (let steps = 0; steps < maxSteps; steps++) {
    const i = selected;
    const row = gram + <usize>i * stride;
    if (selectPartner(residuals, fallBars, diagonal, row, floatAt(diagonal, i), top, bytes) < tolerance) return steps;
    const j = selected;
    const curvature = max(LEAST_CURVATURE, floatAt(diagonal, i) + floatAt(diagonal, j) - 2 * floatAt(row, j));
    const ceiling = max(coefficientAt(bounds, i), 0);
    const floor = min(coefficientAt(bounds, j), 0);
    const headroom = ceiling - coefficientAt(coefficients, i);
    const footroom = coefficientAt(coefficients, j) - floor;
    const step = min(<f64>(top - floatAt(residuals, j)) / curvature, min(headroom, footroom));
    place(i, ceiling - (headroom - step), coefficients, bounds, riseBars, fallBars);
    place(j, floor + (footroom - step), coefficients, bounds, riseBars, fallBars);
    top = updateResiduals(residuals, riseBars, row, gram + <usize>j * stride, <f32>step, bytes);
  }
  return maxSteps;
}
