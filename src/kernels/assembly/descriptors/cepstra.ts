import { madd } from '../common/madd';
import { all, at, Lanes, mul, spread } from '../sound/lanes';

/** Mel bands of both sets. */
export const BANDS = 26;
/** The exponent from a band's intensity to its loudness. */
export const LOUDNESS_POWER: f32 = 0.33;

/** The factor that evens out the sizes of cepstral coefficients, counted from 1. */
export function lifter(index: i32): f64 {
  return 1 + 11 * Math.sin((Math.PI * index) / 22);
}

/** The logarithm of an energy on the scale of 16-bit samples, at least 0. */
export function logOf16Bit(energy: v128): v128 {
  return Lanes.log(f32x4.pmax(mul(energy, all(32767.0 * 32767.0)), all(1)));
}

/** The sum of the bands, weighted by one row of a table. */
export function weighBands(bands: usize, table: usize, row: i32): v128 {
  let sum = all(0);
  for (let band = 0; band < BANDS; band++) sum = madd(at(bands, band), spread(table, row * BANDS + band), sum);
  return sum;
}
