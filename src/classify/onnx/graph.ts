// ONNX's messages. The field numbers are those of onnx.proto.

import type { Tensor } from '../../core/tensor.js';
import { bytesOf } from '../../core/typed-arrays.js';
import { message } from './protobuf.js';

/** Operator set 13 and its file version, which runtimes have read since 2020. */
const OPSET = 13;
const IR_VERSION = 7;
const ELEMENT = { float: 1, int64: 7 };
const ATTRIBUTE = { int: 2, ints: 7 };

type Attributes = Readonly<Record<string, number | readonly number[]>>;

function attribute([name, value]: [string, number | readonly number[]]): Uint8Array {
  return typeof value === 'number'
    ? message([1, name], [3, value], [20, ATTRIBUTE.int])
    : message([1, name], [8, value], [20, ATTRIBUTE.ints]);
}

/** Declares a float matrix with any number of frames. */
function framesInfo(name: string, columns: number): Uint8Array {
  const shape = message([1, [message([2, 'time']), message([1, columns])]]);
  return message([1, name], [2, message([1, message([1, ELEMENT.float], [2, shape])])]);
}

/** A graph under construction. Each method returns the name of the value that it adds. */
export class Graph {
  private readonly nodes: Uint8Array[] = [];
  private readonly constants: Uint8Array[] = [];
  private readonly inputs: Uint8Array[] = [];
  private readonly outputs: Uint8Array[] = [];

  input(name: string, columns: number): string {
    this.inputs.push(framesInfo(name, columns));
    return name;
  }

  output(name: string, value: string, columns: number): void {
    this.nodes.push(message([1, value], [2, name], [4, 'Identity']));
    this.outputs.push(framesInfo(name, columns));
  }

  /** An operator's first output. An empty name leaves out an optional input. */
  node(operator: string, inputs: readonly string[], attributes: Attributes = {}): string {
    const name = `${operator}_${this.nodes.length}`;
    this.nodes.push(
      message([1, inputs], [2, name], [3, name], [4, operator], [5, Object.entries(attributes).map(attribute)]),
    );
    return name;
  }

  floats(name: string, { shape, data }: Tensor): string {
    return this.constant(name, shape, ELEMENT.float, data);
  }

  integers(values: readonly number[], shape: readonly number[] = [values.length]): string {
    return this.constant(`integers_${this.constants.length}`, shape, ELEMENT.int64, BigInt64Array.from(values, BigInt));
  }

  /** The bytes of the model file. */
  encode(metadata: Readonly<Record<string, string>>): Uint8Array {
    const graph = message(
      [1, this.nodes],
      [2, 'vocalburst'],
      [5, this.constants],
      [11, this.inputs],
      [12, this.outputs],
    );
    const entries = Object.entries(metadata).map(([key, value]) => message([1, key], [2, value]));
    return message([1, IR_VERSION], [2, 'vocalburst'], [7, graph], [8, message([1, ''], [2, OPSET])], [14, entries]);
  }

  private constant(name: string, shape: readonly number[], type: number, data: ArrayBufferView): string {
    this.constants.push(message([1, shape], [2, type], [8, name], [9, bytesOf(data)]));
    return name;
  }
}
