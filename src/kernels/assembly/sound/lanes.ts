// The sound kernels work on four frames at once, one in each lane. Lanes never mix, so a frame's result does not
// depend on which frames it shares a vector with.
import { madd } from '../common/madd';

export { pinned } from '../common/pinned';

const LOG_REDUCTION = memory.data<f32>([<f32>Math.SQRT1_2, 1, <f32>Math.LN2]);
const ARTANH_SERIES = memory.data<f32>([2, 2.0 / 3, 2.0 / 5, 2.0 / 7]);
const EXP_REDUCTION = memory.data<f32>([<f32>Math.LOG2E, 12582912, <f32>-Math.LN2]);
const EXP_SERIES = memory.data<f32>([1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040]);

export function at(vectors: usize, index: i32): v128 {
  return v128.load(vectors + ((<usize>index) << 4));
}

export function put(vectors: usize, index: i32, value: v128): void {
  v128.store(vectors + ((<usize>index) << 4), value);
}

/** One entry of a table of floats, in every lane. */
export function spread(table: usize, index: i32): v128 {
  return v128.load32_splat(table + ((<usize>index) << 2));
}

export function floatAt(table: usize, index: i32): f32 {
  return load<f32>(table + ((<usize>index) << 2));
}

export function setFloat(table: usize, index: i32, value: f64): void {
  store<f32>(table + ((<usize>index) << 2), <f32>value);
}

export function integerAt(table: usize, index: i32): i32 {
  return load<i32>(table + ((<usize>index) << 2));
}

export function setInteger(table: usize, index: i32, value: i32): void {
  store<i32>(table + ((<usize>index) << 2), value);
}

export function all(value: f32): v128 {
  return f32x4.splat(value);
}

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

/** a / b, or 0 where b is zero or so near it that the quotient could overflow. `b` is never negative. */
export function ratio(a: v128, b: v128): v128 {
  return v128.and(f32x4.div(a, b), f32x4.gt(b, all(1e-30)));
}

/** A mask of the first `count` lanes. */
export function firstLanes(count: i32): v128 {
  return i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count));
}

export function laneSum(value: v128): f32 {
  const pairs = add(value, v128.shuffle<f32>(value, value, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** The sum of the vectors from `from` up to, but without, `to`. */
export function sumOf(vectors: usize, from: i32, to: i32): v128 {
  let even = all(0);
  let odd = all(0);
  let i = from;
  for (; i + 1 < to; i += 2) {
    even = add(even, at(vectors, i));
    odd = add(odd, at(vectors, i + 1));
  }
  return add(i < to ? add(even, at(vectors, i)) : even, odd);
}

export function squareRoots(from: usize, to: usize, count: i32): void {
  for (let i = 0; i < count; i++) put(to, i, f32x4.sqrt(at(from, i)));
}

// biome-ignore lint/complexity/noStaticOnlyClass: only methods can carry @inline through the formatter.
export class Lanes {
  /** The natural logarithm of positive numbers, to single precision. */
  @inline static log(x: v128): v128 {
    // x = m * 2^e with m between √½ and √2, and ln m = 2 artanh((m - 1) / (m + 1)).
    const e = i32x4.shr_s(i32x4.sub(x, spread(LOG_REDUCTION, 0)), 23);
    const m = i32x4.sub(x, i32x4.shl(e, 23));
    const one = spread(LOG_REDUCTION, 1);
    const s = f32x4.div(sub(m, one), add(m, one));
    return madd(f32x4.convert_i32x4_s(e), spread(LOG_REDUCTION, 2), mul(s, Lanes.cubic(mul(s, s), ARTANH_SERIES)));
  }

  /** e^x for x between -87 and 87. */
  @inline static exp(x: v128): v128 {
    // x = n ln 2 + r. Adding 1.5 * 2^23 rounds to the whole number n and leaves it in the low bits.
    const shift = spread(EXP_REDUCTION, 1);
    const rounded = madd(x, spread(EXP_REDUCTION, 0), shift);
    const r = madd(sub(rounded, shift), spread(EXP_REDUCTION, 2), x);
    const square = mul(r, r);
    const series = madd(Lanes.cubic(r, EXP_SERIES + 16), mul(square, square), Lanes.cubic(r, EXP_SERIES));
    return i32x4.add(series, i32x4.shl(rounded, 23));
  }

  /** The polynomial with four coefficients, the constant one first. */
  @inline static cubic(x: v128, terms: usize): v128 {
    return madd(madd(madd(spread(terms, 3), x, spread(terms, 2)), x, spread(terms, 1)), x, spread(terms, 0));
  }

  /** Writes the columns of the 4 x 4 matrix with rows `a` to `d`, `stride` bytes apart. */
  @inline static transpose(a: v128, b: v128, c: v128, d: v128, to: usize, stride: usize): void {
    const lowAb = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
    const lowCd = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
    const highAb = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
    const highCd = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
    v128.store(to, v128.shuffle<f64>(lowAb, lowCd, 0, 2));
    v128.store(to + stride, v128.shuffle<f64>(lowAb, lowCd, 1, 3));
    v128.store(to + 2 * stride, v128.shuffle<f64>(highAb, highCd, 0, 2));
    v128.store(to + 3 * stride, v128.shuffle<f64>(highAb, highCd, 1, 3));
  }
}

/** Puts four runs of `length` floats (a multiple of 4), `hop` floats apart, side by side in the lanes. */
export function gather(floats: usize, hop: i32, length: i32, vectors: usize): void {
  const step = (<usize>hop) << 2;
  const end = floats + ((<usize>length) << 2);
  for (let from = floats, to = vectors; from < end; from += 16, to += 64) {
    const third = from + 2 * step;
    Lanes.transpose(v128.load(from), v128.load(from + step), v128.load(third), v128.load(third + step), to, 16);
  }
}

/** Writes the lanes of `width` vectors as four consecutive rows of `width` floats. */
export function scatter(vectors: usize, width: i32, rows: usize): void {
  const stride = (<usize>width) << 2;
  let i = 0;
  for (; i + 4 <= width; i += 4) {
    const to = rows + ((<usize>i) << 2);
    Lanes.transpose(at(vectors, i), at(vectors, i + 1), at(vectors, i + 2), at(vectors, i + 3), to, stride);
  }
  for (; i < width; i++) {
    for (let lane = 0; lane < 4; lane++) setFloat(rows, lane * width + i, floatAt(vectors, 4 * i + lane));
  }
}
