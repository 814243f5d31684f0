import { Heap } from './heap.js';
import { loadKernel } from './loader.js';

/** A matrix inside a heap. Kernels may overwrite up to seven values past the end of each row. */
export interface Block {
  readonly address: number;
  /** Bytes from one row to the next. */
  readonly stride: number;
  readonly rows: number;
  readonly columns: number;
}

interface Exports {
  product(
    out: number,
    outRow: number,
    start: number,
    startRow: number,
    a: number,
    aRow: number,
    aDepth: number,
    b: number,
    bRow: number,
    rows: number,
    columns: number,
    depth: number,
  ): void;
  transpose(out: number, outRow: number, source: number, sourceRow: number, rows: number, columns: number): void;
}

/** Terms of each sum that one kernel call adds: as many rows of the operands as stay in the first-level cache. */
const DEPTH_BLOCK = 128;

/** A view of some rows. */
export function rowsOf(block: Block, from: number, rows: number): Block {
  return { address: block.address + from * block.stride, stride: block.stride, rows, columns: block.columns };
}

/** A view of some columns. */
export function columnsOf(block: Block, from: number, columns: number): Block {
  return { address: block.address + from * 4, stride: block.stride, rows: block.rows, columns };
}

/** Products and copies of matrices that stay in one heap. */
export class Blocks {
  private readonly kernel: Exports;

  constructor(readonly heap: Heap = new Heap()) {
    this.kernel = loadKernel<Exports>('matrix', heap).exports;
  }

  /** A matrix of zeros. */
  allocate(rows: number, columns: number): Block {
    // Rows an odd number of cache lines apart spread over every cache set, so operands need no packing.
    const stride = (Math.ceil(columns / 16) | 1) * 64;
    return { address: this.heap.allocate(rows * stride), stride, rows, columns };
  }

  /** Fills a block from rows that lie `step` values apart. */
  write(block: Block, values: Float32Array, step: number = block.columns): void {
    const target = this.heap.floats(block.address, (block.rows * block.stride) / 4);
    for (let row = 0; row < block.rows; row++) {
      target.set(values.subarray(row * step, row * step + block.columns), (row * block.stride) / 4);
    }
  }

  /** Copies a block to rows that lie `step` values apart. */
  read(block: Block, values: Float32Array, step: number = block.columns): void {
    const source = this.heap.floats(block.address, (block.rows * block.stride) / 4);
    for (let row = 0; row < block.rows; row++) {
      const from = (row * block.stride) / 4;
      values.set(source.subarray(from, from + block.columns), row * step);
    }
  }

  /** out = start + a x b. A `start` of one row is added to every row. */
  product(out: Block, a: Block, b: Block, start: Block = out): void {
    this.accumulate(out, start, a.address, a.stride, 4, b);
  }

  /** out += transpose(a) x b. */
  transposedProduct(out: Block, a: Block, b: Block): void {
    this.accumulate(out, out, a.address, 4, a.stride, b);
  }

  transpose(out: Block, source: Block): void {
    this.kernel.transpose(out.address, out.stride, source.address, source.stride, source.rows, source.columns);
  }

  private accumulate(out: Block, start: Block, a: number, aRow: number, aDepth: number, b: Block): void {
    const step = Math.ceil(b.rows / Math.max(1, Math.round(b.rows / DEPTH_BLOCK)));
    for (let done = 0; done < b.rows; done += step) {
      const from = done === 0 ? start : out;
      this.kernel.product(
        out.address,
        out.stride,
        from.address,
        from.rows === 1 ? 0 : from.stride,
        a + done * aDepth,
        aRow,
        aDepth,
        b.address + done * b.stride,
        b.stride,
        out.rows,
        out.columns,
        Math.min(step, b.rows - done),
      );
    }
  }
}
