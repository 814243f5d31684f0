import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { all, at, floatAt, laneSum, pinned, put, setFloat, spread, sub, sumOf } from '../sound/lanes';
import { peakHeight, peakOffset } from '../sound/parabola';

/** Above 1.25 periods of the lowest pitch, 52 Hz, with a tile to spare. */
export const MOST_LAGS = 416;
/** Lags that one pass of the correlation covers. */
const TILE = 16;
const MEAN_SAMPLES = 256;
/** A tile of zeros, then one of set bits. */
const TAIL_MASKS = memory.data(8 * TILE);

/**
 * Finds the length of the pitch period that starts at a sample: the lag at which the next stretch is most like it.
 * A lag's score must not depend on the range searched, even in its last bit. Two frames of a low voice often measure
 * the same period, and the smoothing tells a jitter of exactly 0 from a tiny one.
 */
export class PeriodSearch {
  /** The best lag in whole samples, or 0 when the correlation has no peak. */
  lag: i32 = 0;
  /** The best lag, and the correlation there, between samples. */
  period: f64 = 0;
  correlation: f64 = 0;
  private centred: usize;
  /** For each n, the sum of the first n samples and the sum of their squares, as two doubles. */
  private runningSums: usize;
  private scores: usize;

  constructor(arena: Arena) {
    memory.fill(TAIL_MASKS + 4 * TILE, 255, 4 * TILE);
    this.centred = arena.scalars(2 * MOST_LAGS);
    this.runningSums = arena.vectors(2 * MOST_LAGS);
    this.scores = arena.scalars(MOST_LAGS);
  }

  run(samples: usize, shortest: i32, longest: i32): void {
    this.centre(samples, 2 * longest);
    for (let lag = shortest; lag < longest; lag += TILE) multiplyTile(this.centred, lag, this.scores);
    this.normalise(shortest, longest);
    const scores = this.scores;
    let best = 0;
    let highest: f32 = -2;
    for (let lag = shortest + 1; lag <= longest - 2; lag++) {
      const score = floatAt(scores, lag);
      if (score > highest && score > floatAt(scores, lag - 1) && score > floatAt(scores, lag + 1)) {
        best = lag;
        highest = score;
      }
    }
    this.lag = best;
    if (best == 0) return;
    this.period = peakOffset(floatAt(scores, best - 1), highest, floatAt(scores, best + 1)) + best;
    this.correlation = peakHeight(floatAt(scores, best - 1), highest, floatAt(scores, best + 1));
  }

  /** Takes the mean out, so that an offset costs the single-precision products no accuracy. */
  private centre(samples: usize, count: i32): void {
    const centred = this.centred;
    const runningSums = this.runningSums;
    const mean = pinned(all(laneSum(sumOf(samples, 0, MEAN_SAMPLES >> 2)) / <f32>MEAN_SAMPLES));
    for (let i = 0; i <= count >> 2; i++) put(centred, i, sub(at(samples, i), mean));
    let sums = f64x2.splat(0);
    for (let n = 0, to = runningSums; n < count; n += 2, to += 32) {
      const values = f64x2.promote_low_f32x4(v128.load64_zero(centred + 4 * n));
      const squares = f64x2.mul(values, values);
      const first = v128.shuffle<f64>(values, squares, 0, 2);
      v128.store(to, f64x2.add(sums, first), 16);
      sums = f64x2.add(sums, f64x2.add(first, v128.shuffle<f64>(values, squares, 1, 3)));
      v128.store(to, sums, 32);
    }
  }

  /** Turns the sums of products into Pearson correlations; 0 where either stretch is constant. */
  private normalise(shortest: i32, longest: i32): void {
    const runningSums = this.runningSums;
    const scores = this.scores;
    const rounding = pinned(f64x2.splat(1e-9));
    for (let lag = shortest; lag < longest; lag++) {
      const first = at(runningSums, lag);
      const second = f64x2.sub(at(runningSums, 2 * lag), first);
      const sums = v128.shuffle<f64>(first, second, 0, 2);
      const squares = f64x2.mul(v128.shuffle<f64>(first, second, 1, 3), f64x2.splat(lag));
      const spreads = f64x2.sub(squares, f64x2.mul(sums, sums));
      const varies = i64x2.all_true(f64x2.gt(spreads, f64x2.mul(squares, rounding)));
      const covariance = <f64>floatAt(scores, lag) * lag - f64x2.extract_lane(sums, 0) * f64x2.extract_lane(sums, 1);
      const scale = Math.sqrt(f64x2.extract_lane(spreads, 0) * f64x2.extract_lane(spreads, 1));
      setFloat(scores, lag, varies ? covariance / scale : 0);
    }
  }
}

/** For `TILE` lags from `lag` on, writes the sum of x[n] * x[n + lag] over the n below that lag. */
function multiplyTile(x: usize, lag: i32, products: usize): void {
  let s0 = all(0),
    s1 = s0,
    s2 = s0,
    s3 = s0;
  const shift = (<usize>lag) << 2;
  let from = x;
  for (; from < x + shift; from += 4) {
    const value = spread(from, 0);
    s0 = madd(value, v128.load(from + shift), s0);
    s1 = madd(value, v128.load(from + shift, 16), s1);
    s2 = madd(value, v128.load(from + shift, 32), s2);
    s3 = madd(value, v128.load(from + shift, 48), s3);
  }
  // The longer lags take a few more terms.
  for (let extra = 0; extra < TILE - 1; extra++, from += 4) {
    const value = spread(from, 0);
    const masks = TAIL_MASKS + 4 * (TILE - 1 - extra);
    s0 = madd(value, v128.and(v128.load(from + shift), at(masks, 0)), s0);
    s1 = madd(value, v128.and(v128.load(from + shift, 16), at(masks, 1)), s1);
    s2 = madd(value, v128.and(v128.load(from + shift, 32), at(masks, 2)), s2);
    s3 = madd(value, v128.and(v128.load(from + shift, 48), at(masks, 3)), s3);
  }
  put(products + shift, 0, s0);
  put(products + shift, 1, s1);
  put(products + shift, 2, s2);
  put(products + shift, 3, s3);
}
