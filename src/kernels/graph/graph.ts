import { distinct, indices } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { Heap } from '../heap.js';
import { instantiate } from '../loader.js';
import { currentVariant } from '../variant.js';
import { fuseLayers } from './fuse.js';
import { type Layer, pixelBytes, type Shape } from './layers.js';
import { ROUTINE_PARAMETERS, routineKey, writeRoutine } from './routines.js';
import { rowBytes, Schedule } from './schedule.js';
import { readTflite } from './tflite.js';
import { assemble, type Code, callRoutine, differ, doWhile, loadInteger, plus, Scope } from './wasm.js';
import { packWeights } from './weights.js';

/** A step of the program is a routine's number followed by its arguments, 32 bits each. */
const STEP_WORDS = 1 + ROUTINE_PARAMETERS;

/** Where a graph's input lies in its heap: rows of pixels, with the channels of a pixel side by side. */
export interface GraphInput extends Shape {
  readonly address: number;
  readonly rowBytes: number;
}

/** A convolutional TFLite model, compiled to WebAssembly for its own shapes. */
export class Graph {
  readonly heap: Heap = new Heap();
  readonly input: GraphInput;
  private readonly schedule: Schedule;
  private readonly execute: () => void;

  /** Computes only the model's first `outputs`. An unusable model throws an `InputError` that reads "it …". */
  constructor(file: Uint8Array, outputs: number) {
    const fused = readLayers(file, outputs);
    this.schedule = new Schedule(this.heap, fused.input, fused.outputs);
    this.input = { ...fused.input, address: this.schedule.input, rowBytes: rowBytes(fused.input) };
    this.execute = compile(this.schedule, this.heap);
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
    this.execute();
  }

  /** A copy of one output, in TFLite's order. */
  output(index: number): Float32Array {
    const rows = this.schedule.outputs[index]!;
    const { width, channels, pitch } = rows[0]!.shape;
    const values = new Float32Array(rows.length * width * channels);
    let filled = 0;
    for (const { address } of rows) {
      const row = this.heap.floats(address, width * pitch);
      for (let pixel = 0; pixel < row.length; pixel += pitch) {
        for (let channel = 0; channel < channels; channel++) values[filled++] = row[pixel + channel]!;
      }
    }
    return values;
  }
}

function readLayers(file: Uint8Array, outputs: number): { input: Shape; outputs: Layer[] } {
  try {
    return fuseLayers(readTflite(file), outputs);
  } catch (error) {
    throw error instanceof RangeError ? new InputError('it is damaged or cut short', { cause: error }) : error;
  }
}

/** Puts the weights and the list of steps in the heap, and returns a function that works through the list. */
function compile({ steps }: Schedule, heap: Heap): () => void {
  const layers = distinct(steps.map((step) => step.layer));
  const examples = new Map(layers.map((layer) => [routineKey(layer), layer]));
  const keys = [...examples.keys()];
  const placed = new Map(
    layers.map((layer) => [
      layer,
      { routine: keys.indexOf(routineKey(layer)), weights: heap.copy(packWeights(layer)) },
    ]),
  );
  const program = new Int32Array(steps.length * STEP_WORDS);
  steps.forEach(({ layer, output, sources, skip }, index) => {
    const { routine, weights } = placed.get(layer)!;
    const windows = sources.map((row) => row.address - layer.window.left * pixelBytes(layer.source));
    program.set([routine, output.address, weights, skip?.address ?? 0, ...windows], index * STEP_WORDS);
  });
  const start = heap.copy(program);
  const end = start + program.byteLength;

  const variant = currentVariant();
  const definitions = [...examples.values()].map((layer) => writeRoutine(layer, variant));
  const module = new WebAssembly.Module(assemble(writeMain(), { parameters: ROUTINE_PARAMETERS, definitions }));
  const { main } = instantiate<{ main(start: number, end: number): void }>(module, heap).exports;
  return () => main(start, end);
}

function writeMain(): Code {
  const scope = new Scope(2);
  const [step, end] = [scope.parameters[0]!, scope.parameters[1]!];
  const [routine, ...parameters] = indices(STEP_WORDS).map((word) => loadInteger(step, 4 * word));
  const body = [callRoutine(routine!, parameters), step.set(plus(step.get, 4 * STEP_WORDS))];
  return scope.define(doWhile(body, differ(step.get, end.get)));
}
