import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

/** Each takes a width in bytes, the addresses of its vectors, and then its numbers. */
type Exports = Record<'combine' | 'sumOfSquares' | 'adamStep', (...values: number[]) => number>;

export interface AdamStep {
  /** The share of the new gradient in each moment. */
  readonly meanShare: number;
  readonly squareShare: number;
  readonly step: number;
  readonly epsilon: number;
  /** The share of each weight that decay leaves. */
  readonly kept: number;
}

const kernel = once(() => loadKernel<Exports>('vectors'));

/** Runs a kernel on copies of vectors of one length, and copies back those that it changes. */
function call(
  name: keyof Exports,
  changed: readonly Float32Array[],
  read: Float32Array,
  numbers: readonly number[],
): number {
  const { heap, exports } = kernel();
  return heap.scoped(() => {
    const addresses = [...changed, read].map((vector) => heap.copy(vector));
    const result = exports[name](read.byteLength, ...addresses, ...numbers);
    for (const [index, vector] of changed.entries()) vector.set(heap.floats(addresses[index]!, vector.length));
    return result;
  });
}

/** a = a * aScale + b * bScale. */
export function combine(a: Float32Array, aScale: number, b: Float32Array, bScale: number): void {
  call('combine', [a], b, [aScale, bScale]);
}

export function norm(values: Float32Array): number {
  return Math.sqrt(call('sumOfSquares', [], values, []));
}

/** Updates Adam's two moments, and moves the weights by `step` times the mean over the root of the square. */
export function adamStep(
  vectors: readonly [weights: Float32Array, means: Float32Array, squares: Float32Array],
  gradient: Float32Array,
  { meanShare, squareShare, step, epsilon, kept }: AdamStep,
): void {
  call('adamStep', vectors, gradient, [meanShare, squareShare, step, epsilon, kept]);
}
