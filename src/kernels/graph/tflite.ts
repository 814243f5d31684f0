import { InputError } from '../../core/errors.js';
import { Table } from './flatbuffer.js';

// Field numbers and codes are those of TensorFlow Lite's schema.fbs, version 3.

const OPERATORS = {
  0: 'add',
  3: 'convolution',
  4: 'depthwise',
  6: 'dequantize',
  17: 'maxPool',
  19: 'relu',
  22: 'reshape',
  23: 'resize',
  34: 'pad',
  54: 'prelu',
} as const;

const FLOAT32 = 0;
const FLOAT16 = 1;
const INT32 = 2;
const SIGN_AND_LOW_28_BITS = ~0x7000_0000;
const MAX_ITEMS = 4096;
const MAX_RANK = 8;

export interface TfliteTensor {
  readonly shape: readonly number[];
  readonly type: number;
  /** Empty unless the tensor is a constant. */
  readonly bytes: DataView;
}

export interface TfliteOperator {
  readonly code: number;
  /** Absent for the operators that have no kernel here. */
  readonly name?: (typeof OPERATORS)[keyof typeof OPERATORS];
  /** An optional input that was left out is undefined. */
  readonly inputs: readonly (TfliteTensor | undefined)[];
  readonly output: TfliteTensor;
  readonly options?: Table;
}

export interface TfliteModel {
  readonly input: TfliteTensor;
  readonly outputs: readonly TfliteTensor[];
  readonly operators: readonly TfliteOperator[];
}

/** Refuses a model unless `condition` holds. `problem` completes "it …". */
export function demand(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new InputError(`it ${problem}`);
}

export function isTflite(file: Uint8Array): boolean {
  return Buffer.from(file.subarray(4, 8)).toString('latin1') === 'TFL3';
}

/** The main graph of a TFLite file. Tables are read on demand, so a damaged file may throw a `RangeError` later. */
export function readTflite(file: Uint8Array): TfliteModel {
  demand(isTflite(file), 'is not a TFLite model');
  const model = Table.root(file);
  const codes = model.tables(1, MAX_ITEMS).map((code) => Math.max(code.byte(0), code.integer(3)));
  const buffers = model.tables(4, MAX_ITEMS);
  const [graph] = model.tables(2, MAX_ITEMS);
  demand(graph, 'holds no graph');
  const tensors = graph.tables(0, MAX_ITEMS).map((tensor) => ({
    shape: tensor.integers(0, MAX_RANK),
    type: tensor.byte(1),
    bytes: item(buffers, tensor.integer(2)).bytes(0),
  }));
  const operators = graph.tables(3, MAX_ITEMS).map((operator) => {
    const code = item(codes, operator.integer(0));
    return {
      code,
      name: OPERATORS[code as keyof typeof OPERATORS],
      inputs: operator.integers(1, MAX_ITEMS).map((index) => (index < 0 ? undefined : item(tensors, index))),
      output: item(tensors, operator.integers(2, MAX_ITEMS)[0]),
      options: operator.table(4),
    };
  });
  const input = item(tensors, graph.integers(1, MAX_ITEMS)[0]);
  demand(input.type === FLOAT32, 'takes quantised input');
  return { input, outputs: graph.integers(2, MAX_ITEMS).map((index) => item(tensors, index)), operators };
}

/** The `count` values of a constant tensor. */
export function valuesOf({ type, bytes }: TfliteTensor, count: number): Float32Array {
  demand(type === FLOAT32 || type === FLOAT16 || type === INT32, 'has quantised weights');
  demand(bytes.byteLength === count * (type === FLOAT16 ? 2 : 4), 'has weights of the wrong size');
  if (type === FLOAT16) return widen(bytes, count);
  const aligned = new Uint8Array(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)).buffer;
  return type === INT32 ? Float32Array.from(new Int32Array(aligned)) : new Float32Array(aligned);
}

/** Half-precision numbers as singles: move the fields into place, then correct the exponent's bias. */
function widen(halves: DataView, count: number): Float32Array {
  const bits = new Int32Array(count);
  const singles = new Float32Array(bits.buffer);
  for (let i = 0; i < count; i++) {
    const half = halves.getInt16(2 * i, true);
    bits[i] = (half << 13) & SIGN_AND_LOW_28_BITS;
    singles[i]! *= 2 ** 112;
  }
  return singles;
}

function item<Item>(list: readonly Item[], index = -1): Item {
  const found = list[index];
  if (found === undefined) throw new RangeError('an index is outside its list');
  return found;
}
