import { type Block, rowsOf } from '../../kernels/blocks.js';

/**
 * The order of a batch's frames in a matrix: step by step, and within a step by sequence, longest first. A sequence
 * that has ended takes no rows, so nothing is padded, and each step is one run of rows.
 */
export class Packing {
  /** The first row of each step, and last the number of rows. */
  readonly starts: Int32Array;
  readonly steps: number;
  readonly rows: number;

  /** `lengths` must not increase. */
  constructor(readonly lengths: readonly number[]) {
    this.steps = lengths[0] ?? 0;
    this.starts = new Int32Array(this.steps + 1);
    let running = lengths.length;
    for (let step = 0; step < this.steps; step++) {
      while (lengths[running - 1]! <= step) running--;
      this.starts[step + 1] = this.starts[step]! + running;
    }
    this.rows = this.starts[this.steps]!;
  }

  row(sequence: number, step: number): number {
    return this.starts[step]! + sequence;
  }

  /** The number of sequences that reach a step. */
  running(step: number): number {
    return this.starts[step + 1]! - this.starts[step]!;
  }

  /** A sequence's first `steps` rows of a block, in runs with their first steps. Its rows lie evenly until another ends. */
  *runs(block: Block, sequence: number, steps: number): Generator<[number, Block]> {
    for (let step = 0; step < steps; ) {
      const running = this.running(step);
      const end = Math.min(steps, this.lengths[running - 1]!);
      yield [step, { ...rowsOf(block, this.row(sequence, step), end - step), stride: running * block.stride }];
      step = end;
    }
  }

  /** One whole number for each row. */
  table(valueAt: (sequence: number, step: number) => number): Int32Array {
    const table = new Int32Array(this.rows);
    for (let step = 0, row = 0; step < this.steps; step++) {
      for (let sequence = 0; row < this.starts[step + 1]!; sequence++) table[row++] = valueAt(sequence, step);
    }
    return table;
  }
}
