import { once } from '../core/once.js';
import type { Random } from '../core/random.js';
import { type OpenAnalysis, openAnalysis } from './frame-analysis.js';
import { loadKernel } from './loader.js';

interface Exports {
  openConvolution: OpenAnalysis;
  transformBlocks(convolution: number, samples: number, hop: number, spectra: number): void;
  filterBlocks(convolution: number, spectra: number, response: number, partitions: number, output: number): void;
  interpolate(
    samples: number,
    weights: number,
    taps: number,
    phases: number,
    start: number,
    step: number,
    count: number,
    output: number,
  ): void;
  fillNormal(seeds: number, count: number, output: number): void;
}

const BLOCK = 512;
const SPECTRUM = 2 * (BLOCK + 4);
const LANES = 4;
/** `Convolver` takes a multiple of this many samples at a time. */
export const CONVOLUTION_STEP = LANES * BLOCK;

const kernel = once(() => loadKernel<Exports>('effects'));
const convolution = once(() => openAnalysis(kernel().heap, kernel().exports.openConvolution));

/** Convolves one stream with a response of any length. */
export class Convolver {
  private readonly address = convolution();
  private readonly partitions: number;
  private readonly responseSpectra: Float32Array;
  /** The spectra of the last `partitions` blocks, and the last block itself. */
  private readonly recentSpectra: Float32Array;
  private readonly lastBlock = new Float32Array(BLOCK);

  constructor(response: Float32Array) {
    const { heap } = kernel();
    const partitions = Math.ceil(response.length / BLOCK);
    this.partitions = partitions;
    this.recentSpectra = new Float32Array(partitions * SPECTRUM);
    this.responseSpectra = heap.scoped(() => {
      const windows = heap.allocate(4 * (partitions + LANES) * 2 * BLOCK);
      const spectra = heap.allocate(4 * (partitions + LANES) * SPECTRUM);
      for (let i = 0; i < partitions; i++) {
        heap.floats(windows + 4 * i * 2 * BLOCK, BLOCK).set(response.subarray(i * BLOCK, (i + 1) * BLOCK));
      }
      this.transform(windows, 2 * BLOCK, partitions, spectra);
      return heap.floats(spectra, partitions * SPECTRUM).slice();
    });
  }

  /** The output for the next samples, a multiple of `CONVOLUTION_STEP` of them. */
  apply(samples: Float32Array): Float32Array {
    const { heap, exports } = kernel();
    const { partitions, recentSpectra, lastBlock } = this;
    const blocks = samples.length / BLOCK;
    return heap.scoped(() => {
      const response = heap.copy(this.responseSpectra);
      const signal = heap.allocate(4 * (BLOCK + samples.length));
      const earlier = heap.allocate(4 * (partitions + blocks) * SPECTRUM);
      const spectra = earlier + recentSpectra.byteLength;
      heap.floats(signal, BLOCK).set(lastBlock);
      heap.floats(signal + 4 * BLOCK, samples.length).set(samples);
      heap.floats(earlier, recentSpectra.length).set(recentSpectra);
      this.transform(signal, BLOCK, blocks, spectra);
      lastBlock.set(heap.floats(signal + samples.byteLength, BLOCK));
      recentSpectra.set(heap.floats(earlier + 4 * blocks * SPECTRUM, recentSpectra.length));
      for (let i = 0; i < blocks; i += LANES) {
        exports.filterBlocks(this.address, spectra + 4 * i * SPECTRUM, response, partitions, signal + 4 * i * BLOCK);
      }
      return heap.floats(signal, samples.length).slice();
    });
  }

  private transform(samples: number, hop: number, count: number, spectra: number): void {
    for (let i = 0; i < count; i += LANES) {
      kernel().exports.transformBlocks(this.address, samples + 4 * i * hop, hop, spectra + 4 * i * SPECTRUM);
    }
  }
}

/** The `taps` weights, a multiple of 8, for each of the places between two samples. */
export interface PolyphaseFilter {
  readonly taps: number;
  readonly phases: number;
  readonly weights: Float32Array;
}

/** `count` values at `start`, `start + step` and so on, in phases. Each reads `taps` samples from its place on. */
export function interpolate(
  samples: Float32Array,
  { taps, phases, weights }: PolyphaseFilter,
  start: number,
  step: number,
  count: number,
): Float32Array {
  const { heap, exports } = kernel();
  return heap.scoped(() => {
    const output = heap.reserve(4 * count);
    exports.interpolate(heap.copy(samples), heap.copy(weights), taps, phases, start, step, count, output);
    return heap.floats(output, count).slice();
  });
}

/** Standard normal numbers, many times faster than `Random.normal` gives them. */
export function normalNoise(count: number, random: Random): Float32Array {
  const { heap, exports } = kernel();
  const seeds = Uint32Array.from({ length: 16 }, () => random.integer(2 ** 32));
  return heap.scoped(() => {
    const padded = Math.ceil(count / LANES) * LANES;
    const output = heap.reserve(4 * padded);
    exports.fillNormal(heap.copy(seeds), padded, output);
    return heap.floats(output, count).slice();
  });
}
