// Arithmetic on long vectors of `width` bytes, padded with zeros to whole SIMD vectors. Nothing is fused, so every build
// gives the same bits.
import { add, all, laneSum, mul, sub } from './sound/lanes';

export function combine(width: usize, a: usize, b: usize, aScale: f32, bScale: f32): void {
  for (let x: usize = 0; x < width; x += 16) {
    v128.store(a + x, add(mul(v128.load(a + x), all(aScale)), mul(v128.load(b + x), all(bScale))));
  }
}

export function sumOfSquares(width: usize, values: usize): f32 {
  let sum = all(0);
  for (let x: usize = 0; x < width; x += 16) sum = add(sum, mul(v128.load(values + x), v128.load(values + x)));
  return laneSum(sum);
}

export function adamStep(
  width: usize,
  weights: usize,
  means: usize,
  squares: usize,
  gradient: usize,
  meanShare: f32,
  squareShare: f32,
  step: f32,
  epsilon: f32,
  kept: f32,
): void {
  for (let x: usize = 0; x < width; x += 16) {
    const slope = v128.load(gradient + x);
    const mean = add(v128.load(means + x), mul(all(meanShare), sub(slope, v128.load(means + x))));
    const square = add(v128.load(squares + x), mul(all(squareShare), sub(mul(slope, slope), v128.load(squares + x))));
    v128.store(means + x, mean);
    v128.store(squares + x, square);
    const change = f32x4.div(mul(all(step), mean), add(f32x4.sqrt(square), all(epsilon)));
    v128.store(weights + x, sub(mul(all(kept), v128.load(weights + x)), change));
  }
}
