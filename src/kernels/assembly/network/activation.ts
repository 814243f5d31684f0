import { madd } from '../common/madd';

// V8 rebuilds a literal vector on every turn of a loop, so constants are loaded. Modules that share a heap also share
// this table's address, so they must hold no other data.
const CONSTANTS = memory.data<f32>([
  1.520917e-8, 2.18796963e-5, 3.5706977e-3, 0.134437426, 8.51387469e-7, 3.40981408e-4, 2.61610253e-2, 0.467770704, 8,
  -8, 1, 0.5, 1e-15,
]);
const NUMERATOR = 0;
const DENOMINATOR = 4;
const LIMITS = 8;
const ONE = 10;
const HALF = 11;
const FLOOR = 12;

// biome-ignore lint/complexity/noStaticOnlyClass: only methods can be marked inline
export class Activation {
  @inline static constant(index: usize): v128 {
    return v128.load32_splat(CONSTANTS + index * 4);
  }

  /** A minimax rational function on [-8, 8], within 4e-7 in single precision. NaN passes through. */
  @inline static tanh(value: v128): v128 {
    const x = f32x4.pmax(f32x4.pmin(value, Activation.constant(LIMITS)), Activation.constant(LIMITS + 1));
    const u = f32x4.mul(x, x);
    let above = madd(u, Activation.constant(NUMERATOR), Activation.constant(NUMERATOR + 1));
    let below = madd(u, Activation.constant(DENOMINATOR), Activation.constant(DENOMINATOR + 1));
    above = madd(above, u, Activation.constant(NUMERATOR + 2));
    below = madd(below, u, Activation.constant(DENOMINATOR + 2));
    above = madd(above, u, Activation.constant(NUMERATOR + 3));
    below = madd(below, u, Activation.constant(DENOMINATOR + 3));
    return f32x4.div(madd(above, f32x4.mul(u, x), x), madd(below, u, Activation.constant(ONE)));
  }

  @inline static sigmoid(value: v128): v128 {
    const half = Activation.constant(HALF);
    return madd(Activation.tanh(f32x4.mul(value, half)), half, half);
  }

  /** The derivative of tanh, from its output. */
  @inline static tanhSlope(y: v128): v128 {
    return f32x4.sub(Activation.constant(ONE), f32x4.mul(y, y));
  }

  /** The derivative of the sigmoid, from its output. */
  @inline static sigmoidSlope(y: v128): v128 {
    return f32x4.sub(y, f32x4.mul(y, y));
  }

  /** Rounds a vanishing gradient to zero before it becomes subnormal, which some processors handle very slowly. */
  @inline static flushed(gradient: v128): v128 {
    const floor = Activation.constant(FLOOR);
    return f32x4.sub(f32x4.add(gradient, floor), floor);
  }
}
