import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { add, all, at, Lanes, mul, pinned, put, ratio, setFloat, spread, sub, sumOf } from '../sound/lanes';
import { BIN_WIDTH } from '../sound/mel-bank';

/** The bins that count are 1 to `BINS`: the constant term is left out. */
const BINS = 256;
const POWER_FLOOR: f32 = 1e-7;

const LOW_BAND = 0;
const HIGH_BAND = 1;
const ROLL_OFFS = 2;
const FLUX = 6;
const CENTROID = 7;
const ENTROPY = 8;
const VARIANCE = 9;
const SKEWNESS = 10;
const KURTOSIS = 11;
const SLOPE = 12;
const SHARPNESS = 13;
const HARMONICITY = 14;
export const SHAPE_WIDTH = 15;

function bark(hertz: f64): f64 {
  const z = (26.81 * hertz) / (hertz + 1960) - 0.53;
  return z < 2 ? 0.85 * z + 0.3 : z > 20.1 ? 1.22 * z - 4.422 : z;
}

/** ComParE's descriptors of the shape of a 512-point power spectrum. */
export class SpectralShape {
  private frequencies: usize;
  private sharpnessWeights: usize;
  /** The magnitudes of the four frames before. */
  private earlier: usize;

  constructor(arena: Arena) {
    this.frequencies = arena.scalars(BINS + 1);
    this.sharpnessWeights = arena.scalars(BINS + 1);
    this.earlier = arena.vectors(BINS + 1);
    for (let k = 1; k <= BINS; k++) {
      const z = bark(k * BIN_WIDTH);
      setFloat(this.frequencies, k, k * BIN_WIDTH);
      setFloat(this.sharpnessWeights, k, 0.11 * z * (1 + (Math.max(0, z - 16) / 4) ** Math.log2(3)));
    }
  }

  /** Writes `SHAPE_WIDTH` vectors. The first lane's flux is measured from the last lane of the call before. */
  apply(power: usize, shape: usize): void {
    const frequencies = this.frequencies;
    const sharpnessWeights = this.sharpnessWeights;
    let total = all(0);
    let moment = all(0);
    let sharpness = all(0);
    for (let k = 1; k <= BINS; k++) {
      total = add(total, at(power, k));
      moment = madd(at(power, k), spread(frequencies, k), moment);
      sharpness = madd(at(power, k), spread(sharpnessWeights, k), sharpness);
    }
    const perBin = all(1.0 / <f32>BINS);
    put(shape, LOW_BAND, mul(madd(at(power, 20), all(0.8), sumOf(power, 8, 20)), perBin));
    put(shape, HIGH_BAND, mul(sumOf(power, 32, 129), perBin));
    writeRollOffs(power, total, shape);
    put(shape, FLUX, this.flux(power));
    put(shape, CENTROID, ratio(moment, total));
    put(shape, ENTROPY, entropy(power, total));
    this.writeCentralMoments(power, total, shape);
    put(shape, SLOPE, slope(total, moment));
    put(shape, SHARPNESS, ratio(sharpness, total));
    put(shape, HARMONICITY, harmonicity(power));
  }

  private flux(power: usize): v128 {
    const earlier = this.earlier;
    let sum = all(0);
    for (let k = 1; k <= BINS; k++) {
      const magnitude = f32x4.sqrt(at(power, k));
      const change = sub(magnitude, v128.shuffle<f32>(at(earlier, k), magnitude, 3, 4, 5, 6));
      put(earlier, k, magnitude);
      sum = madd(change, change, sum);
    }
    return f32x4.sqrt(mul(sum, all(1.0 / <f32>BINS)));
  }

  private writeCentralMoments(power: usize, total: v128, shape: usize): void {
    const frequencies = this.frequencies;
    const centroid = at(shape, CENTROID);
    let second = all(0);
    let third = all(0);
    let fourth = all(0);
    for (let k = 1; k <= BINS; k++) {
      const distance = sub(spread(frequencies, k), centroid);
      const squared = mul(distance, distance);
      const weighted = mul(squared, at(power, k));
      second = add(second, weighted);
      third = madd(weighted, distance, third);
      fourth = madd(weighted, squared, fourth);
    }
    const variance = ratio(second, total);
    put(shape, VARIANCE, variance);
    put(shape, SKEWNESS, ratio(ratio(third, total), mul(variance, f32x4.sqrt(variance))));
    put(shape, KURTOSIS, ratio(ratio(fourth, total), mul(variance, variance)));
  }
}

/** The frequencies at which the running sum of power reaches 25, 50, 75 and 90% of the total. */
function writeRollOffs(power: usize, total: v128, shape: usize): void {
  const quarter = pinned(mul(total, all(0.25)));
  const half = pinned(mul(total, all(0.5)));
  const threeQuarters = pinned(mul(total, all(0.75)));
  const most = pinned(mul(total, all(0.9)));
  let sum = all(0);
  let bin25 = i32x4.splat(1);
  let bin50 = bin25;
  let bin75 = bin25;
  let bin90 = bin25;
  for (let k = 1; k < BINS; k++) {
    sum = add(sum, at(power, k));
    const unreached = f32x4.lt(sum, most);
    if (!v128.any_true(unreached)) break;
    // A true comparison is -1.
    bin25 = i32x4.sub(bin25, f32x4.lt(sum, quarter));
    bin50 = i32x4.sub(bin50, f32x4.lt(sum, half));
    bin75 = i32x4.sub(bin75, f32x4.lt(sum, threeQuarters));
    bin90 = i32x4.sub(bin90, unreached);
  }
  put(shape, ROLL_OFFS, hertzOf(bin25));
  put(shape, ROLL_OFFS + 1, hertzOf(bin50));
  put(shape, ROLL_OFFS + 2, hertzOf(bin75));
  put(shape, ROLL_OFFS + 3, hertzOf(bin90));
}

function hertzOf(bins: v128): v128 {
  return mul(f32x4.convert_i32x4_s(bins), all(<f32>BIN_WIDTH));
}

function entropy(power: usize, total: v128): v128 {
  const floor = pinned(all(POWER_FLOOR));
  const scale = pinned(f32x4.div(all(1), f32x4.pmax(total, floor)));
  let sum = all(0);
  for (let k = 1; k <= BINS; k++) {
    const share = mul(f32x4.pmax(at(power, k), floor), scale);
    sum = madd(share, Lanes.log(share), sum);
  }
  return mul(sum, all(<f32>-Math.LOG2E));
}

/** The least-squares slope of power against frequency, times the number of steps between bins. */
function slope(total: v128, moment: v128): v128 {
  const meanFrequency = (BIN_WIDTH * (BINS + 1)) / 2;
  const squaredDeviations = (BIN_WIDTH * BIN_WIDTH * BINS * (BINS * BINS - 1)) / 12;
  return mul(madd(total, all(<f32>-meanFrequency), moment), all(<f32>(<f64>(BINS - 1) / squaredDeviations)));
}

/** The summed steps between consecutive peaks and valleys that stand out from two bins on each side. */
function harmonicity(power: usize): v128 {
  let sum = all(0);
  let last = all(0);
  let started = i32x4.splat(0);
  for (let k = 3; k <= BINS - 2; k++) {
    const value = at(power, k);
    const farLeft = at(power, k - 2);
    const left = at(power, k - 1);
    const right = at(power, k + 1);
    const farRight = at(power, k + 2);
    const highest = f32x4.pmax(f32x4.pmax(farLeft, left), f32x4.pmax(right, farRight));
    const lowest = f32x4.pmin(f32x4.pmin(farLeft, left), f32x4.pmin(right, farRight));
    const extreme = v128.or(f32x4.gt(value, highest), f32x4.lt(value, lowest));
    sum = add(sum, v128.and(f32x4.abs(sub(value, last)), v128.and(extreme, started)));
    last = v128.bitselect(value, last, extreme);
    started = v128.or(started, extreme);
  }
  return mul(sum, all(0.5 / <f32>BINS));
}
