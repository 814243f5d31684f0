import { createFrames, FRAME_RATE, type Frames } from '../core/frames.js';
import { Queue } from './queue.js';

/** Streams a filter along time that treats the ends of its input as the ends of the recording. */
export class ContourFilter {
  private readonly rows = new Queue();
  /** How many of the oldest rows have been answered, and are held only as context. */
  private context = 0;

  /** `filter` returns matrices of its input's shape, each row of which depends on `reach` rows each way. */
  constructor(
    private readonly width: number,
    private readonly reach: number,
    private readonly filter: (rows: Float32Array) => Float32Array[],
  ) {}

  /** The rows of each matrix that no later input can change. */
  push(rows: Float32Array, last: boolean): Float32Array[] {
    const { width, reach, context } = this;
    this.rows.append(rows);
    const settled = Math.max(context, this.rows.length / width - (last ? 0 : reach));
    const matrices = this.filter(this.rows.peek()).map((matrix) => matrix.subarray(context * width, settled * width));
    this.context = Math.min(reach, settled);
    this.rows.take((settled - this.context) * width);
    return matrices;
  }
}

/** Some neighbouring columns of a matrix. */
export interface ColumnRun {
  readonly matrix: Float32Array;
  readonly width: number;
  readonly from: number;
  readonly to: number;
}

/** Puts runs of columns side by side, a block of rows at a time, and numbers the rows. */
export class RowAssembler {
  private next = 0;

  constructor(private readonly columns: readonly string[]) {}

  assemble(runs: readonly ColumnRun[]): Frames {
    const rows = runs[0]!.matrix.length / runs[0]!.width;
    const frames = createFrames(this.columns, rows, FRAME_RATE, this.next);
    let column = 0;
    for (const run of runs) {
      copyRun(run, frames, column);
      column += run.to - run.from;
    }
    this.next += rows;
    return frames;
  }
}

function copyRun({ matrix, width, from, to }: ColumnRun, { data, rows, columns }: Frames, column: number): void {
  const stride = columns.length;
  for (let row = 0; row < rows; row++) {
    let target = row * stride + column;
    const end = row * width + to;
    for (let source = row * width + from; source < end; source++) data[target++] = matrix[source]!;
  }
}
