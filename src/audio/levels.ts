import { createFrames, FRAME_RATE, type Frames, type Samples, type Stage } from '../core/frames.js';
import { innerProduct, quantile } from '../core/typed-arrays.js';
import { HOP } from '../kernels/frame-analysis.js';
import { energies } from '../kernels/samples.js';
import { decibelsOf } from './decibels.js';
import { createStage, type DescriptorDefinition } from './framing.js';

/** The level of digital silence, about that of the rounding noise of 16-bit samples. */
export const SILENCE_DB = -100;
const AUDIBLE_DECIBELS = 30;
const COLUMNS = ['level'];

/** The sum of the squares of the samples. */
export function energyOf(samples: Float32Array): number {
  return innerProduct(samples, samples, 0, samples.length);
}

const levelSet: DescriptorDefinition<Frames> = {
  columns: COLUMNS,
  framing: { before: 0, after: 0, padded: false },
  measure({ first, rows, samples }): Frames {
    const frames = createFrames(COLUMNS, rows, FRAME_RATE, first);
    const sums = energies(samples, HOP);
    for (let row = 0; row < rows; row++) frames.data[row] = Math.max(SILENCE_DB, decibelsOf(sums[row]! / HOP));
    return frames;
  },
  createTracker: () => ({ track: (_, frames) => frames }),
};

/** The RMS level of each whole 10 ms, in decibels relative to full scale. */
export function createLevels(): Stage<Float32Array, Frames> {
  return createStage(levelSet);
}

/** The root mean square of all the samples of a recording; 0 when it has none. */
export async function rmsLevel(blocks: Samples): Promise<number> {
  let energy = 0;
  let count = 0;
  for await (const block of blocks) {
    energy += energyOf(block);
    count += block.length;
  }
  return count > 0 ? Math.sqrt(energy / count) : 0;
}

/** 1 for each frame within 30 dB of the recording's 95th-percentile level. Digital silence never is, however common. */
export function audibleFrames(decibels: Float32Array): Uint8Array {
  const loud = quantile(decibels, 0.95) ?? 0;
  return new Uint8Array(decibels.map((level) => Number(level > SILENCE_DB && level >= loud - AUDIBLE_DECIBELS)));
}
