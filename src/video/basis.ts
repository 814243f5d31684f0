import { argmax } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import type { Tensor, Tensors } from '../core/tensor.js';

/** Principal components, as they go into a model file. */
export type Basis = {
  /** One value a dimension. */
  readonly mean: Tensor;
  /** One unit row a component. */
  readonly components: Tensor;
  /** The variance along each component, and its share of all the variance. */
  readonly variances: Tensor;
  readonly shares: Tensor;
};

/** A direction and the variance of the data along it. */
export interface Component {
  readonly direction: ArrayLike<number>;
  readonly variance: number;
}

/** Packs components, each turned so that its largest value is positive: a component's sign is otherwise arbitrary. */
export function createBasis(mean: ArrayLike<number>, components: readonly Component[], totalVariance: number): Basis {
  const vector = (values: ArrayLike<number>): Tensor => ({ shape: [values.length], data: Float32Array.from(values) });
  const data = new Float32Array(components.length * mean.length);
  components.forEach(({ direction }, row) => {
    const sign = Math.sign(direction[argmax(Array.from(direction, Math.abs))]!);
    data.set(
      Array.from(direction, (value) => sign * value),
      row * mean.length,
    );
  });
  const variances = components.map(({ variance }) => Math.max(0, variance));
  return {
    mean: vector(mean),
    components: { shape: [components.length, mean.length], data },
    variances: vector(variances),
    shares: vector(variances.map((variance) => (totalVariance > 0 ? variance / totalVariance : 0))),
  };
}

/** The basis among a model file's tensors, which must hold `count` components of `width` values. */
export function basisFrom(tensors: Tensors, count: number, width: number): Basis {
  const take = (name: keyof Basis, ...shape: number[]): Tensor => {
    const tensor = tensors[name];
    if (tensor?.shape.join() !== shape.join())
      throw new InputError(`the face basis has no ${name} of size ${shape.join(' x ')}`);
    return tensor;
  };
  return {
    mean: take('mean', width),
    components: take('components', count, width),
    variances: take('variances', count),
    shares: take('shares', count),
  };
}

/** A view of one component. */
export function componentOf(basis: Basis, index: number): Float32Array {
  const width = basis.mean.data.length;
  return basis.components.data.subarray(index * width, (index + 1) * width);
}

/** Refuses to fit a basis to fewer frames than have any variance. */
export function requireFaces(frames: number, feature: string): void {
  if (frames >= 2) return;
  throw new InputError(
    `${feature} cannot be fitted: the training data shows no face. Check the videos with "extract --features landmarks", or use audio features alone.`,
  );
}

/** The eigenvectors of a symmetric matrix, largest eigenvalue first. */
export async function principalAxes(covariance: number[][]): Promise<Component[]> {
  const { PCA } = await import('ml-pca');
  const pca = new PCA(covariance, { isCovarianceMatrix: true });
  const directions = pca.getLoadings();
  return pca.getEigenvalues().map((variance, index) => ({ direction: directions.getRow(index), variance }));
}
