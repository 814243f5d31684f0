import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

interface Exports {
  takeChannel(from: number, step: number, bits: number, count: number, to: number): void;
  energy(from: number, count: number): number;
}

/** The bytes of a sample, and its bits if it is an integer, by ffmpeg's names. */
const ENCODINGS = {
  s16le: { bytes: 2, bits: 16 },
  s24le: { bytes: 3, bits: 24 },
  s32le: { bytes: 4, bits: 32 },
  f32le: { bytes: 4, bits: 0 },
} as const;

export type SampleFormat = keyof typeof ENCODINGS;

const kernel = once(() => loadKernel<Exports>('samples'));

/** Each channel of interleaved samples, where a 16-bit 32767 is 1. NaN and absurdly large floats become 0. */
export function deinterleave(stored: Uint8Array, format: SampleFormat, channels: number): Float32Array[] {
  const { heap, exports } = kernel();
  const { bytes, bits } = ENCODINGS[format];
  const step = bytes * channels;
  const count = Math.floor(stored.length / step);
  return heap.scoped(() => {
    const from = heap.reserve(stored.length + 4 * step);
    const to = heap.reserve(4 * count);
    heap.bytes(from, stored.length).set(stored);
    return Array.from({ length: channels }, (_, channel) => {
      exports.takeChannel(from + channel * bytes, step, bits, count, to);
      return heap.floats(to, count).slice();
    });
  });
}

/** The sum of the squares in each whole run of `length` samples, a multiple of 4. */
export function energies(samples: Float32Array, length: number): Float64Array {
  const { heap, exports } = kernel();
  return heap.scoped(() => {
    const from = heap.copy(samples);
    const sums = new Float64Array(Math.floor(samples.length / length));
    for (let run = 0; run < sums.length; run++) sums[run] = exports.energy(from + 4 * run * length, length);
    return sums;
  });
}
