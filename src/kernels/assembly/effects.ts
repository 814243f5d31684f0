// Convolution, resampling and noise, for degrading sound.
import { madd } from './common/madd';
import { Convolution } from './effects/convolution';
import { Arena } from './sound/arena';
import { add, all, at, Lanes, laneSum, mul, put, setFloat } from './sound/lanes';

export function openConvolution(block: usize, bytes: usize): Convolution {
  return new Convolution(new Arena(block, bytes));
}

export function transformBlocks(convolution: Convolution, samples: usize, hop: i32, spectra: usize): void {
  convolution.transform(samples, hop, spectra);
}

export function filterBlocks(
  convolution: Convolution,
  spectra: usize,
  response: usize,
  partitions: i32,
  output: usize,
): void {
  convolution.filter(spectra, response, partitions, output);
}

/**
 * Polyphase resampling. Output n lies at `start + n * step`, counted in `phases` to a sample, and is the product of
 * that phase's `taps` weights (a multiple of 8) with the samples from there on.
 */
export function interpolate(
  samples: usize,
  weights: usize,
  taps: i32,
  phases: i32,
  start: i32,
  step: i32,
  count: i32,
  output: usize,
): void {
  for (let n = 0, place = start; n < count; n++, place += step) {
    const from = samples + 4 * (place / phases);
    const row = weights + 4 * taps * (place % phases);
    let even = all(0);
    let odd = all(0);
    for (let i = 0; i < taps >> 2; i += 2) {
      even = madd(at(from, i), at(row, i), even);
      odd = madd(at(from, i + 1), at(row, i + 1), odd);
    }
    setFloat(output, n, laneSum(add(even, odd)));
  }
}

/** Writes `count` standard normal numbers (a multiple of 4): Box-Muller on four xoshiro128+ generators seeded by 64 bytes. */
export function fillNormal(seeds: usize, count: i32, output: usize): void {
  let a = at(seeds, 0),
    b = at(seeds, 1),
    c = at(seeds, 2),
    d = at(seeds, 3);
  let radius = all(0);
  for (let i = 0; i < count >> 1; i++) {
    const bits = i32x4.shr_u(i32x4.add(a, d), 9);
    const uniform = mul(add(f32x4.convert_i32x4_s(bits), all(0.5)), all(1.0 / 8388608));
    const shifted = i32x4.shl(b, 9);
    c = v128.xor(c, a);
    d = v128.xor(d, b);
    b = v128.xor(b, c);
    a = v128.xor(a, d);
    c = v128.xor(c, shifted);
    d = v128.or(i32x4.shl(d, 11), i32x4.shr_u(d, 21));
    if (i % 2 == 0) radius = f32x4.sqrt(mul(Lanes.log(uniform), all(-2)));
    else put(output, i >> 1, mul(radius, sine(madd(uniform, all(<f32>Math.PI), all(<f32>(-Math.PI / 2))))));
  }
}

/** The sine of an angle between -π/2 and π/2. */
function sine(angle: v128): v128 {
  const z = mul(angle, angle);
  const high = madd(madd(z, all(1.0 / 362880), all(-1.0 / 5040)), z, all(1.0 / 120));
  return mul(angle, madd(madd(high, z, all(-1.0 / 6)), z, all(1)));
}
