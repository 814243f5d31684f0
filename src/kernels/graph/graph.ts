import { Heap } from '../heap.js';
import { instantiate } from '../loader.js';
import type { Shape } from './layers.js';

/** Where a graph's input lies: rows of pixels, with the channels of a pixel side by side. */
export interface GraphInput extends Shape {
  readonly address: number;
  readonly rowBytes: number;
}

/** A compiled model. It works in one block of memory, from whose start its addresses count. */
export interface Program {
  readonly code: Uint8Array<ArrayBuffer>;
  /** The weights and the list of steps, which follow the workspace in memory. */
  readonly constants: Uint8Array;
  readonly layout: {
    /** Bytes for the rows of all layers. */
    readonly workspace: number;
    readonly input: GraphInput;
    readonly outputs: readonly (Shape & { readonly rows: readonly number[] })[];
  };
}

/** A compiled model in a heap of its own, ready to run. */
export class Graph {
  readonly heap: Heap = new Heap();
  readonly input: GraphInput;
  private readonly outputs: Program['layout']['outputs'];
  private readonly base: number;
  private readonly main: (base: number) => void;

  constructor({ code, constants, layout }: Program) {
    this.base = this.heap.allocate(layout.workspace + constants.length);
    this.heap.bytes(this.base + layout.workspace, constants.length).set(constants);
    this.input = { ...layout.input, address: this.base + layout.input.address };
    this.outputs = layout.outputs;
    this.main = instantiate<{ main(base: number): void }>(new WebAssembly.Module(code), this.heap).exports.main;
  }

  /** Fills the input with `values` in TFLite's order. A kernel in the same heap may write it in place instead. */
  setInput(values: Float32Array): void {
    const { address, rowBytes, height, width, channels } = this.input;
    const length = width * channels;
    for (let y = 0; y < height; y++) {
      this.heap.floats(address + y * rowBytes, length).set(values.subarray(y * length, (y + 1) * length));
    }
  }

  /** Computes the outputs from what `input` now holds. */
  run(): void {
    this.main(this.base);
  }

  /** A copy of one output, in TFLite's order. */
  output(index: number): Float32Array {
    const { rows, width, channels, pitch } = this.outputs[index]!;
    const values = new Float32Array(rows.length * width * channels);
    for (const [y, address] of rows.entries()) {
      const row = this.heap.floats(this.base + address, width * pitch);
      for (let x = 0, to = y * width * channels; x < width; x++) {
        for (let channel = 0; channel < channels; channel++) values[to++] = row[x * pitch + channel]!;
      }
    }
    return values;
  }
}
