import { indices } from '../core/collections.js';
import type { Random } from '../core/random.js';
import { innerProduct } from '../core/typed-arrays.js';
import { type Matrix, multiply } from '../kernels/matrix.js';
import { type Basis, createBasis, principalAxes } from './basis.js';

/** Gradient orientations have a slowly falling spectrum. On faces, this many passes capture 99% of the exact variance. */
const PASSES = 5;
const SPARE_DIRECTIONS = 10;

function row(matrix: Matrix, index: number): Float32Array {
  return matrix.data.subarray(index * matrix.columns, (index + 1) * matrix.columns);
}

/** Makes the rows orthonormal, in place. A row that the earlier ones span becomes zero. */
function orthonormalise(matrix: Matrix): Matrix {
  for (let index = 0; index < matrix.rows; index++) {
    const vector = row(matrix, index);
    const before = Math.sqrt(innerProduct(vector, vector));
    // In single precision one sweep of Gram-Schmidt leaves small rows far from orthogonal.
    for (let sweep = 0; sweep < 2 * index; sweep++) {
      const earlier = row(matrix, sweep % index);
      const shared = innerProduct(vector, earlier);
      for (let i = 0; i < vector.length; i++) vector[i]! -= shared * earlier[i]!;
    }
    const after = Math.sqrt(innerProduct(vector, vector));
    const scale = after > 1e-6 * before ? 1 / after : 0;
    for (let i = 0; i < vector.length; i++) vector[i]! *= scale;
  }
  return matrix;
}

/** Subtracts `mean` from each row, in place. */
export function centre(block: Matrix, mean: ArrayLike<number>): Matrix {
  for (let index = 0; index < block.rows; index++) {
    const vector = row(block, index);
    for (let i = 0; i < vector.length; i++) vector[i]! -= mean[i]!;
  }
  return block;
}

function moments(blocks: Iterable<Matrix>, width: number): { rows: number; mean: Float32Array; variance: number } {
  const sums = new Float64Array(width);
  let squares = 0;
  let rows = 0;
  for (const block of blocks) {
    for (let index = 0; index < block.rows; index++) {
      const vector = row(block, index);
      for (let i = 0; i < width; i++) sums[i]! += vector[i]!;
    }
    squares += innerProduct(block.data, block.data);
    rows += block.rows;
  }
  const mean = Float32Array.from(sums, (total) => total / rows);
  return { rows, mean, variance: (squares - rows * innerProduct(mean, mean)) / (rows - 1) };
}

/**
 * The first `count` principal components, by subspace iteration from a random start (Halko, Martinsson and Tropp,
 * 2011). Neither the data nor its covariance is ever held: `blocks` is called once a pass, and what it yields is
 * overwritten. Where the data has fewer dimensions than `count`, the remaining components are zero.
 */
export async function randomizedPca(
  blocks: () => Iterable<Matrix>,
  width: number,
  count: number,
  random: Random,
): Promise<Basis> {
  const { rows, mean, variance } = moments(blocks(), width);
  const size = Math.min(width, Math.ceil(1.5 * count) + SPARE_DIRECTIONS);
  const timesScatter = (directions: Matrix): Matrix => {
    const product = { ...directions, data: new Float32Array(size * width) };
    for (const block of blocks()) {
      const scores = multiply(directions, centre(block, mean), { transposeB: true });
      multiply(scores, block, { addTo: product });
    }
    return product;
  };
  let subspace: Matrix = {
    rows: size,
    columns: width,
    data: new Float32Array(size * width).map(() => random.normal()),
  };
  for (let pass = 1; pass < PASSES; pass++) subspace = orthonormalise(timesScatter(subspace));
  const small = multiply(timesScatter(subspace), subspace, { transposeB: true }).data;
  const axes = await principalAxes(
    indices(size).map((i) => indices(size).map((j) => (small[i * size + j]! + small[j * size + i]!) / 2 / (rows - 1))),
  );
  const mixing = {
    rows: size,
    columns: size,
    data: Float32Array.from(axes.flatMap((axis) => Array.from(axis.direction))),
  };
  const directions = multiply(mixing, subspace);
  const components = indices(count).map((index) => ({
    direction: row(directions, index),
    variance: axes[index]!.variance,
  }));
  return createBasis(mean, components, variance);
}
