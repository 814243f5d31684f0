import type { Tensors } from '../../core/tensor.js';
import { type Dense, type Layer, layersOf, type Recurrent } from './layers.js';
import type { Architecture, Cell, Network } from './spec.js';

/** LSTM: input, output, forget, candidate. GRU: update, reset, candidate. Both are in ONNX's order. */
export const GATES: Readonly<Record<Cell, number>> = { lstm: 4, peephole: 4, gru: 3 };

export type Role = 'weight' | 'recurrent' | 'bias' | 'peephole';

/** One tensor of a network, and its place in the vector of all weights. */
export interface Parameter {
  readonly name: string;
  readonly layer: Dense | Recurrent;
  readonly role: Role;
  /** Inputs (1 for biases and peepholes) by gates (1 in a dense layer) by units. */
  readonly shape: readonly [number, number, number];
  readonly offset: number;
  readonly size: number;
  /** The number of layers with weights below this one. */
  readonly depth: number;
}

function shapesOf(layer: Dense | Recurrent): [Role, Parameter['shape']][] {
  if (layer.kind === 'dense') {
    return [
      ['weight', [layer.inputs, 1, layer.outputs]],
      ['bias', [1, 1, layer.outputs]],
    ];
  }
  const { cell, inputs, cells } = layer;
  const shapes: [Role, Parameter['shape']][] = [
    ['weight', [inputs, GATES[cell], cells]],
    ['recurrent', [cells, GATES[cell], cells]],
    ['bias', [1, GATES[cell], cells]],
  ];
  return cell === 'peephole' ? [...shapes, ['peephole', [1, 3, cells]]] : shapes;
}

/** Every tensor that a network needs, from the input up. */
export function parametersOf(architecture: Architecture): Parameter[] {
  const parameters: Parameter[] = [];
  const visit = (depth: number, layer: Layer): number => {
    if (layer.kind === 'parallel') return Math.max(...layer.branches.map((branch) => branch.reduce(visit, depth)));
    if (layer.kind !== 'dense' && layer.kind !== 'recurrent') return depth;
    for (const [role, shape] of shapesOf(layer)) {
      const size = shape[0] * shape[1] * shape[2];
      parameters.push({
        name: `${layer.name}.${role}`,
        layer,
        role,
        shape,
        offset: totalSize(parameters),
        size,
        depth,
      });
    }
    return depth + 1;
  };
  layersOf(architecture).reduce(visit, 0);
  return parameters;
}

export function totalSize(parameters: readonly Parameter[]): number {
  const last = parameters.at(-1);
  return last ? last.offset + last.size : 0;
}

/** A view of one tensor in a vector that has a value for every weight. */
export function partOf(vector: Float32Array, { offset, size }: Parameter): Float32Array {
  return vector.subarray(offset, offset + size);
}

/** All of a network's weights in one vector. */
export function flatten(network: Network): Float32Array {
  const parameters = parametersOf(network);
  const values = new Float32Array(totalSize(parameters));
  for (const { name, offset } of parameters) values.set(network.weights[name]!.data, offset);
  return values;
}

/** The network whose weights are a copy of `values`. */
export function unflatten(architecture: Architecture, values: Float32Array): Network {
  const weights: Tensors = Object.fromEntries(
    parametersOf(architecture).map(({ name, shape, offset, size }) => [
      name,
      { shape, data: values.slice(offset, offset + size) },
    ]),
  );
  return { ...architecture, weights };
}
