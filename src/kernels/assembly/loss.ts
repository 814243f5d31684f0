import { madd } from './common/madd';
import { add, all, Lanes, laneSum, mul, sub } from './sound/lanes';

/** A class this far below the likeliest is as good as impossible, and its gradient stays clear of subnormals. */
const LEAST_LOG: f32 = -40;

/**
 * The weighted focal loss, -Σ q (1 - p)^focus log p, of choices among `classes`, with p the softmax of the logits.
 * A row of `width` bytes holds one class of every choice. The gradient overwrites the logits; `odds` is scratch.
 */
export function focalLoss(
  logits: usize,
  targets: usize,
  weights: usize,
  odds: usize,
  classes: usize,
  width: usize,
  focus: f32,
  smoothing: f32,
): f64 {
  let loss: f64 = 0;
  for (let x: usize = 0; x < width; x += 16) {
    let largest = v128.load(logits + x);
    for (let k: usize = 1; k < classes; k++) largest = f32x4.pmax(largest, v128.load(logits + k * width + x));
    let total = all(0);
    for (let k: usize = 0; k < classes; k++) {
      const odd = Lanes.exp(f32x4.pmax(sub(v128.load(logits + k * width + x), largest), all(LEAST_LOG)));
      v128.store(odds + k * 16, odd);
      total = add(total, odd);
    }
    const logTotal = Lanes.log(total);
    let sum = all(0);
    let pull = all(0);
    for (let k: usize = 0; k < classes; k++) {
      const at = k * width + x;
      const p = f32x4.div(v128.load(odds + k * 16), total);
      const surprise = add(sub(largest, v128.load(logits + at)), logTotal);
      let scale = mul(
        v128.load(weights + x),
        madd(v128.load(targets + at), all(1 - smoothing), all(smoothing / f32(classes))),
      );
      // The derivative by -log p; the softmax's own follows below.
      let slope = scale;
      if (focus > 0) {
        const miss = f32x4.pmax(sub(all(1), p), all(1e-7));
        scale = mul(scale, Lanes.exp(f32x4.pmax(mul(all(focus), Lanes.log(miss)), all(LEAST_LOG))));
        slope = madd(scale, f32x4.div(mul(mul(all(focus), p), surprise), miss), scale);
      }
      sum = madd(scale, surprise, sum);
      pull = add(pull, slope);
      v128.store(odds + k * 16, p);
      v128.store(logits + at, slope);
    }
    for (let k: usize = 0; k < classes; k++) {
      const at = logits + k * width + x;
      v128.store(at, sub(mul(pull, v128.load(odds + k * 16)), v128.load(at)));
    }
    loss += laneSum(sum);
  }
  return loss;
}
