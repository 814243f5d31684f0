import { innerProduct } from '../../core/typed-arrays.js';
import { type Matrix, multiply } from '../../kernels/matrix.js';

/** The kernel: the inner product, or exp(-gamma · squared distance). */
export interface Similarity {
  readonly kernel: 'linear' | 'rbf';
  readonly gamma: number;
}

/** Rows that are compared with others at once. It bounds memory, and how much of a symmetric matrix is done twice. */
const STRIP = 256;

function sliceRows({ rows, columns, data }: Matrix, from: number, to: number): Matrix {
  return { rows: Math.min(rows, to) - from, columns, data: data.subarray(from * columns, to * columns) };
}

export function pickRows(matrix: Matrix, rows: readonly number[]): Matrix {
  const data = new Float32Array(rows.length * matrix.columns);
  for (const [to, from] of rows.entries()) data.set(sliceRows(matrix, from, from + 1).data, to * matrix.columns);
  return { rows: rows.length, columns: matrix.columns, data };
}

function squaredLengths({ rows, columns, data }: Matrix): Float64Array {
  return new Float64Array(rows).map((_, row) => innerProduct(data, data, row * columns, (row + 1) * columns));
}

/** The kernel of each row of `a` with each row of `b`. */
function compare({ kernel, gamma }: Similarity, a: Matrix, b: Matrix): Matrix {
  const products = multiply(a, b, { transposeB: true });
  if (kernel === 'linear') return products;
  const { data } = products;
  const lengthsA = squaredLengths(a);
  const lengthsB = squaredLengths(b);
  for (let i = 0, at = 0; i < a.rows; i++)
    for (let j = 0; j < b.rows; j++, at++) data[at] = Math.exp(gamma * (2 * data[at]! - lengthsA[i]! - lengthsB[j]!));
  return products;
}

/** The kernel of every row with every row. One triangle is computed, and mirrored. */
export function gramMatrix(similarity: Similarity, examples: Matrix): Float32Array {
  const count = examples.rows;
  const gram = new Float32Array(count * count);
  for (let first = 0; first < count; first += STRIP) {
    const strip = sliceRows(examples, first, first + STRIP);
    const { rows, columns, data } = compare(similarity, sliceRows(examples, first, count), strip);
    for (let i = 0; i < rows; i++) {
      gram.set(data.subarray(i * columns, (i + 1) * columns), (first + i) * count + first);
      for (let j = 0; j < columns; j++) gram[(first + j) * count + first + i] = data[i * columns + j]!;
    }
  }
  return gram;
}

/** For each example, its kernel with the vectors, summed with each row of `coefficients` as the weights. */
export function expand(similarity: Similarity, vectors: Matrix, coefficients: Matrix, examples: Matrix): Matrix {
  if (similarity.kernel === 'linear') return multiply(examples, multiply(coefficients, vectors), { transposeB: true });
  const sums = {
    rows: examples.rows,
    columns: coefficients.rows,
    data: new Float32Array(examples.rows * coefficients.rows),
  };
  for (let first = 0; first < examples.rows; first += STRIP) {
    const strip = compare(similarity, sliceRows(examples, first, first + STRIP), vectors);
    multiply(strip, coefficients, { transposeB: true, addTo: sliceRows(sums, first, first + STRIP) });
  }
  return sums;
}
