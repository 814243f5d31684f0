import { madd } from '../common/madd';

// biome-ignore lint/complexity/noStaticOnlyClass: only methods can be marked inline
export class Activation {
  /** A minimax rational function on [-8, 8], within 4e-7 in single precision. NaN passes through. */
  @inline static tanh(value: v128): v128 {
    const x = f32x4.pmax(f32x4.pmin(value, f32x4.splat(8)), f32x4.splat(-8));
    const u = f32x4.mul(x, x);
    let above = madd(u, f32x4.splat(1.520917e-8), f32x4.splat(2.18796963e-5));
    let below = madd(u, f32x4.splat(8.51387469e-7), f32x4.splat(3.40981408e-4));
    above = madd(above, u, f32x4.splat(3.5706977e-3));
    below = madd(below, u, f32x4.splat(2.61610253e-2));
    above = madd(above, u, f32x4.splat(0.134437426));
    below = madd(below, u, f32x4.splat(0.467770704));
    return f32x4.div(madd(above, f32x4.mul(u, x), x), madd(below, u, f32x4.splat(1)));
  }

  @inline static sigmoid(value: v128): v128 {
    const half = f32x4.splat(0.5);
    return madd(Activation.tanh(f32x4.mul(value, half)), half, half);
  }

  /** The derivative of tanh, from its output. */
  @inline static tanhSlope(y: v128): v128 {
    return f32x4.sub(f32x4.splat(1), f32x4.mul(y, y));
  }

  /** The derivative of the sigmoid, from its output. */
  @inline static sigmoidSlope(y: v128): v128 {
    return f32x4.sub(y, f32x4.mul(y, y));
  }

  /** Rounds a vanishing gradient to zero before it becomes subnormal, which some processors handle very slowly. */
  @inline static flushed(gradient: v128): v128 {
    const floor = f32x4.splat(1e-15);
    return f32x4.sub(f32x4.add(gradient, floor), floor);
  }
}
