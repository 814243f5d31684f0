import { madd } from './common/madd';
import { pinned } from './common/pinned';

/** Positions have seven bits of fraction, so that a product of two fits a 16-bit lane. */
const ONE: i32 = 128;
/** What a grey level counts in a sample. */
const LEVEL = <f32>(ONE * ONE);
/** Adding this to a float leaves it in fixed point in the low bits. */
const FIXED_POINT: f32 = 65536;

/** Averages each 2 x 2 pixels into one of a plane of `width` x `height`. It writes up to 15 bytes past the end. */
export function halve(source: usize, stride: usize, target: usize, width: usize, height: usize): void {
  // Ties go down and up in turn, so that repeated halving does not brighten the plane.
  const rounding = pinned(i16x8(1, 2, 1, 2, 1, 2, 1, 2));
  for (let y: usize = 0; y < height; y++) {
    for (let x: usize = 0; x < width; x += 16) {
      const at = source + 2 * (y * stride + x);
      v128.store(
        target + y * width + x,
        i8x16.narrow_i16x8_u(means(at, stride, rounding), means(at + 16, stride, rounding)),
      );
    }
  }
}

function means(at: usize, stride: usize, rounding: v128): v128 {
  const upper = i16x8.extadd_pairwise_i8x16_u(v128.load(at));
  const lower = i16x8.extadd_pairwise_i8x16_u(v128.load(at + stride));
  return i16x8.shr_u(i16x8.add(i16x8.add(upper, lower), rounding), 2);
}

/**
 * Fills a square of floats, `side` a multiple of four, with bilinear samples of a plane times `LEVEL`. The first
 * lies at (`x`, `y`), and each next one (`dx`, `dy`) further. Outside the plane, its edge repeats.
 */
export function sample(
  plane: usize,
  stride: i32,
  width: i32,
  height: i32,
  target: usize,
  side: i32,
  x: f32,
  y: f32,
  dx: f32,
  dy: f32,
): void {
  const lanes = f32x4(0, 1, 2, 3);
  const zero = f32x4.splat(0);
  const right = pinned(f32x4.splat(<f32>(width - 1)));
  const bottom = pinned(f32x4.splat(<f32>(height - 1)));
  const fixedPoint = pinned(f32x4.splat(FIXED_POINT));
  const fraction = pinned(i32x4.splat(ONE - 1));
  const one = pinned(i32x4.splat(ONE));
  const strides = pinned(i32x4.splat(stride));
  const stepX = pinned(f32x4.splat(4 * dx));
  const stepY = pinned(f32x4.splat(4 * dy));
  const below = plane + stride;
  for (let row = 0; row < side; row++) {
    let xs = madd(lanes, f32x4.splat(dx), f32x4.splat(x - <f32>row * dy));
    let ys = madd(lanes, f32x4.splat(dy), f32x4.splat(y + <f32>row * dx));
    for (const end = target + 4 * side; target < end; target += 16) {
      const fixedX = i32x4.sub(f32x4.add(f32x4.pmin(right, f32x4.pmax(zero, xs)), fixedPoint), fixedPoint);
      const fixedY = i32x4.sub(f32x4.add(f32x4.pmin(bottom, f32x4.pmax(zero, ys)), fixedPoint), fixedPoint);
      const offsets = i32x4.add(i32x4.mul(i32x4.shr_u(fixedY, 7), strides), i32x4.shr_u(fixedX, 7));
      const a = i32x4.extract_lane(offsets, 0);
      const b = i32x4.extract_lane(offsets, 1);
      const c = i32x4.extract_lane(offsets, 2);
      const d = i32x4.extract_lane(offsets, 3);
      let upper = v128.load32_zero(plane + a);
      upper = v128.load16_lane(plane + b, upper, 1);
      upper = v128.load16_lane(plane + c, upper, 2);
      upper = v128.load16_lane(plane + d, upper, 3);
      let lower = v128.load32_zero(below + a);
      lower = v128.load16_lane(below + b, lower, 1);
      lower = v128.load16_lane(below + c, lower, 2);
      lower = v128.load16_lane(below + d, lower, 3);

      // Each 32-bit lane holds the weights of a left and a right pixel.
      const toRight = v128.and(fixedX, fraction);
      const down = v128.and(fixedY, fraction);
      const across = v128.or(i32x4.sub(one, toRight), i32x4.shl(toRight, 16));
      const lowerWeights = i16x8.mul(across, v128.or(down, i32x4.shl(down, 16)));
      const upperWeights = i16x8.sub(i16x8.shl(across, 7), lowerWeights);
      const sum = i32x4.add(
        i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_u(upper), upperWeights),
        i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_u(lower), lowerWeights),
      );
      v128.store(target, f32x4.convert_i32x4_s(sum));
      xs = f32x4.add(xs, stepX);
      ys = f32x4.add(ys, stepY);
    }
  }
}

/** Two floats, each twice. */
function doubled(address: usize): v128 {
  const pair = v128.load64_zero(address);
  return v128.shuffle<f32>(pair, pair, 0, 0, 1, 1);
}

/** Turns a sampled square of limited-range BT.601 YUV 4:2:0, plane after plane, into RGB from `black` to 1. */
export function toRgb(samples: usize, side: i32, target: usize, rowBytes: i32, black: f32): void {
  const chromaBytes = side * side;
  const chroma = samples + 4 * chromaBytes;
  const lumaScale = (<f32>1 - black) / (LEVEL * 219);
  const chromaScale = (<f32>1 - black) / (LEVEL * 224);
  const lumaOffset = pinned(f32x4.splat(black - lumaScale * LEVEL * 16));
  const lumaGain = pinned(f32x4.splat(lumaScale));
  const redPerV = pinned(f32x4.splat(1.402 * chromaScale));
  const greenPerU = pinned(f32x4.splat(-0.344136 * chromaScale));
  const greenPerV = pinned(f32x4.splat(-0.714136 * chromaScale));
  const bluePerU = pinned(f32x4.splat(1.772 * chromaScale));
  const grey = pinned(f32x4.splat(LEVEL * 128));
  const low = pinned(f32x4.splat(black));
  const high = pinned(f32x4.splat(1));
  for (let row = 0; row < side; row++) {
    let at = target + row * rowBytes;
    let colour = chroma + (row >> 1) * 2 * side;
    for (const end = samples + 4 * side; samples < end; samples += 16) {
      const y = madd(v128.load(samples), lumaGain, lumaOffset);
      const u = f32x4.sub(doubled(colour), grey);
      const v = f32x4.sub(doubled(colour + chromaBytes), grey);
      const red = madd(v, redPerV, y);
      const green = madd(u, greenPerU, madd(v, greenPerV, y));
      const blue = madd(u, bluePerU, y);
      const r = f32x4.pmin(high, f32x4.pmax(low, red));
      const g = f32x4.pmin(high, f32x4.pmax(low, green));
      const b = f32x4.pmin(high, f32x4.pmax(low, blue));
      const rg = v128.shuffle<f32>(r, g, 0, 2, 4, 6);
      const gb = v128.shuffle<f32>(g, b, 1, 3, 5, 7);
      const br = v128.shuffle<f32>(b, r, 0, 2, 5, 7);
      v128.store(at, v128.shuffle<f32>(rg, br, 0, 2, 4, 6));
      v128.store(at, v128.shuffle<f32>(gb, rg, 0, 2, 5, 7), 16);
      v128.store(at, v128.shuffle<f32>(br, gb, 1, 3, 5, 7), 32);
      at += 48;
      colour += 8;
    }
  }
}
