import { once } from '../core/once.js';
import { type Block, Blocks } from './blocks.js';

/** Values row after row. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly data: Float32Array;
}

export interface ProductOptions {
  readonly transposeB?: boolean;
  /** A matrix to add the product to, in place. */
  readonly addTo?: Matrix;
}

/** Operands pass through the kernel's memory in squares of this side, so that it stays small at any size. */
const SIDE = 512;

const threadBlocks = once(() => new Blocks());

/** Copies in the square whose corner is at `row` and `column`. */
function square(blocks: Blocks, matrix: Matrix, row: number, column: number): Block {
  const block = blocks.allocate(Math.min(SIDE, matrix.rows - row), Math.min(SIDE, matrix.columns - column));
  blocks.write(block, matrix.data.subarray(row * matrix.columns + column), matrix.columns);
  return block;
}

/** The product of two matrices of any size, the second of which may be read transposed. */
export function multiply(a: Matrix, b: Matrix, { transposeB, addTo }: ProductOptions = {}): Matrix {
  const { rows, columns: depth } = a;
  const [bDepth, columns] = transposeB ? [b.columns, b.rows] : [b.rows, b.columns];
  const result = addTo ?? { rows, columns, data: new Float32Array(rows * columns) };
  if (depth !== bDepth || result.rows !== rows || result.columns !== columns) {
    throw new RangeError(`${rows} x ${depth} times ${bDepth} x ${columns} is not ${result.rows} x ${result.columns}`);
  }
  const blocks = threadBlocks();
  const addTerms = (out: Block, row: number, column: number, term: number): void => {
    const right = transposeB ? blocks.transposed(square(blocks, b, column, term)) : square(blocks, b, term, column);
    blocks.product(out, square(blocks, a, row, term), right);
  };
  for (let row = 0; row < rows; row += SIDE) {
    for (let column = 0; column < columns; column += SIDE) {
      blocks.heap.scoped(() => {
        const out = square(blocks, result, row, column);
        for (let term = 0; term < depth; term += SIDE) blocks.heap.scoped(() => addTerms(out, row, column, term));
        blocks.read(out, result.data.subarray(row * columns + column), columns);
      });
    }
  }
  return result;
}
