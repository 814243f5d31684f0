import { indices } from '../../core/collections.js';
import { CACHE_LINE } from '../heap.js';
import { isLayer, type Layer, pixelBytes, type Shape } from './layers.js';

/** A layer with at least this many weights does all its rows in one go, while the weights are in the cache. */
const HEAVY_FILTER = 8192;

/** One row of a layer or of the input. */
export interface Row {
  readonly shape: Shape;
  /** Of its first pixel. A pixel of zeros lies before it, and another after its last. */
  address: number;
  /** The steps that have yet to read it. */
  readers: number;
}

/** The computing of one row. */
export interface Step {
  readonly layer: Layer;
  readonly output: Row;
  readonly sources: readonly Row[];
  readonly skip?: Row;
}

/** Bytes from one row of the input to the next. */
export function rowBytes(shape: Shape): number {
  return (shape.width + 2) * pixelBytes(shape);
}

/**
 * An order of work in which each row is made just before it is needed, and its memory is used again once it has been
 * read. The large early layers then never exist whole, and the work stays in the processor's cache.
 */
export class Schedule {
  readonly steps: Step[] = [];
  /** The size of the zeroed memory that the rows need. Addresses count from its start. */
  bytes = 0;
  /** The address of the input's first pixel. */
  readonly input: number;
  /** The rows of each output. */
  readonly outputs: readonly (readonly Row[])[];
  private readonly rows = new Map<Shape, Row[]>();
  private readonly zeros = new Map<Shape, Row>();

  constructor(input: Shape, outputs: readonly Layer[]) {
    this.input = this.allocate(input, input.height);
    const inputRow = (y: number): Row => ({
      shape: input,
      address: this.input + y * rowBytes(input),
      readers: Infinity,
    });
    this.rows.set(input, indices(input.height).map(inputRow));
    this.outputs = outputs.map((layer) => indices(layer.height).map((y) => this.read(layer, y)));
    this.place();
  }

  /** Row `y` of `shape`, with the steps that make it added if they are not there yet. */
  private read(shape: Shape, y: number): Row {
    if (y < 0 || y >= shape.height) return this.zeroRow(shape);
    const rows = this.rows.get(shape) ?? [];
    this.rows.set(shape, rows);
    if (isLayer(shape)) {
      const end = (shape.filter?.length ?? 0) >= HEAVY_FILTER ? shape.height : y + 1;
      while (rows.length < end) rows.push(this.compute(shape, rows.length));
    }
    rows[y]!.readers++;
    return rows[y]!;
  }

  private compute(layer: Layer, y: number): Row {
    const sources = sourceRows(layer, y).map((row) => this.read(layer.source, row));
    const output = { shape: layer, address: 0, readers: 0 };
    this.steps.push({ layer, output, sources, skip: layer.skip && this.read(layer.skip, y) });
    return output;
  }

  private zeroRow(shape: Shape): Row {
    const row = this.zeros.get(shape) ?? { shape, address: this.allocate(shape), readers: Infinity };
    this.zeros.set(shape, row);
    return row;
  }

  /** Gives each row its address. Only rows of one layout share memory, so the zeros at their ends are never lost. */
  private place(): void {
    const spare = new Map<number, number[]>();
    const spareFor = ({ width, pitch }: Shape): number[] => {
      const layout = width + pitch * 2 ** 16;
      if (!spare.has(layout)) spare.set(layout, []);
      return spare.get(layout)!;
    };
    for (const { layer, output, sources, skip } of this.steps) {
      output.address = spareFor(layer).pop() ?? this.allocate(layer);
      for (const row of skip ? [...sources, skip] : sources) {
        if (--row.readers === 0) spareFor(row.shape).push(row.address);
      }
    }
  }

  private allocate(shape: Shape, rows = 1): number {
    const address = this.bytes + pixelBytes(shape);
    this.bytes += Math.ceil((rows * rowBytes(shape)) / CACHE_LINE) * CACHE_LINE;
    return address;
  }
}

function sourceRows({ kind, window, source }: Layer, y: number): number[] {
  if (kind !== 'upsample') return indices(window.height).map((row) => y * window.stride - window.top + row);
  const near = y >> 1;
  return [near, y % 2 === 0 ? Math.max(near - 1, 0) : Math.min(near + 1, source.height - 1)];
}
