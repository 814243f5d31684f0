import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

interface Exports {
  optimise(
    gram: number,
    count: number,
    coefficients: number,
    bounds: number,
    residuals: number,
    work: number,
    tolerance: number,
    maxSteps: number,
  ): number;
}

/** The dual of a two-class SVM, and how far its solution has come. */
export interface Dual {
  /** Each example's coefficient, with the sign of its class. */
  readonly coefficients: Float64Array;
  /** Each coefficient lies between 0 and its bound. */
  readonly bounds: Float64Array;
  /** Each example's target, 1 or -1, less the machine's output without the bias. */
  readonly residuals: Float32Array;
}

const kernel = once(() => loadKernel<Exports>('svm'));

/** Improves `dual` in place, until no pair of examples violates optimality by `tolerance`. Returns the steps taken. */
export function optimiseDual(gram: Float32Array, dual: Dual, tolerance: number, maxSteps: number): number {
  const { exports, heap } = kernel();
  const count = dual.bounds.length;
  return heap.scoped(() => {
    const coefficients = heap.copy(dual.coefficients);
    const residuals = heap.copy(dual.residuals);
    const bounds = heap.copy(dual.bounds);
    const work = heap.allocate(3 * (count + 3) * Float32Array.BYTES_PER_ELEMENT);
    const steps = exports.optimise(heap.copy(gram), count, coefficients, bounds, residuals, work, tolerance, maxSteps);
    dual.coefficients.set(heap.doubles(coefficients, count));
    dual.residuals.set(heap.floats(residuals, count));
    return steps;
  });
}
