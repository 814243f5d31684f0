import { indices } from '../../core/collections.js';
import type { Tensor } from '../../core/tensor.js';
import { type Dense, type Layer, layersOf, type Recurrent, type Window } from '../network/layers.js';
import { GATES } from '../network/parameters.js';
import { lookAhead } from '../network/runner.js';
import { type Network, outputCount } from '../network/spec.js';
import { Graph } from './graph.js';

export interface OnnxOptions {
  /** Makes the graph standardise each input column first. */
  readonly normalisation?: { readonly mean: ArrayLike<number>; readonly deviation: ArrayLike<number> } | undefined;
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

/** Every value between layers is a matrix of frames by columns. */
interface Context {
  readonly graph: Graph;
  readonly network: Network;
}

const INPUT = 'features';
const TIME = 0;
const COLUMNS = 1;
/** A bound of `Slice` that lies past the end of any axis. */
const END = 2 ** 53;
const ACTIVATIONS = { relu: 'Relu', tanh: 'Tanh', sigmoid: 'Sigmoid' };

function slice(graph: Graph, value: string, axis: number, from: number, to: number, step = 1): string {
  return graph.node('Slice', [value, ...[from, to, axis, step].map((bound) => graph.integers([bound]))]);
}

/** Keeps the time axis and gives the rest another shape. */
function reshape(graph: Graph, value: string, ...shape: readonly number[]): string {
  return graph.node('Reshape', [value, graph.integers([0, ...shape])]);
}

function padFrames(graph: Graph, value: string, before: number, after: number): string {
  return before + after === 0 ? value : graph.node('Pad', [value, graph.integers([before, 0, after, 0])]);
}

function addDense({ graph, network }: Context, layer: Dense, input: string): string {
  const { name, inputs, outputs, positions, step, activation } = layer;
  const tensor = (role: string, shape: readonly number[]): string =>
    graph.floats(`${name}.${role}`, { shape, data: network.weights[`${name}.${role}`]!.data });
  const columns = indices(positions).flatMap((position) => indices(inputs).map((column) => position * step + column));
  const patches =
    step === 0 ? input : graph.node('Gather', [input, graph.integers(columns, [positions, inputs])], { axis: COLUMNS });
  const sums = graph.node('Add', [
    graph.node('MatMul', [patches, tensor('weight', [inputs, outputs])]),
    tensor('bias', [outputs]),
  ]);
  const rows = step === 0 ? sums : reshape(graph, sums, positions * outputs);
  return activation ? graph.node(ACTIVATIONS[activation], [rows]) : rows;
}

/** A tensor of inputs by gates by cells, as ONNX holds it: a row for each cell of each gate. */
function gateRows({ cell, cells }: Recurrent, { shape, data }: Tensor): Tensor {
  const inputs = shape[0]!;
  const units = data.length / inputs;
  const transposed = data.map((_, index) => data[(index % inputs) * units + Math.floor(index / inputs)]!);
  // ONNX's update gate keeps the last output where ours takes the candidate, and 1 - σ(x) = σ(-x).
  if (cell === 'gru') for (let i = 0; i < cells * inputs; i++) transposed[i]! *= -1;
  return { shape: [1, units, inputs], data: transposed };
}

function addRecurrent({ graph, network: { weights } }: Context, layer: Recurrent, input: string): string {
  const { name, cell, cells } = layer;
  const matrices = [`${name}.weight`, `${name}.recurrent`].map((key) =>
    graph.floats(key, gateRows(layer, weights[key]!)),
  );
  // ONNX has a second bias, for the recurrent product.
  const biases = new Float32Array(2 * GATES[cell] * cells);
  biases.set(gateRows(layer, weights[`${name}.bias`]!).data);
  const inputs = [
    reshape(graph, input, 1, layer.inputs),
    ...matrices,
    graph.floats(`${name}.bias`, { shape: [1, biases.length], data: biases }),
  ];
  if (cell === 'peephole') {
    inputs.push(
      '',
      '',
      '',
      graph.floats(`${name}.peephole`, { shape: [1, 3 * cells], data: weights[`${name}.peephole`]!.data }),
    );
  }
  return reshape(graph, graph.node(cell === 'gru' ? 'GRU' : 'LSTM', inputs, { hidden_size: cells }), cells);
}

function addWindow({ graph }: Context, { width, dilation, stride, bands }: Window, input: string): string {
  const reach = (width - 1) * dilation;
  const extended = padFrames(graph, input, reach, 0);
  const taps = indices(width).map((tap) => {
    const frames = slice(graph, extended, TIME, stride - 1 + tap * dilation, tap * dilation - reach || END, stride);
    return reshape(graph, frames, bands, -1);
  });
  return reshape(graph, graph.node('Concat', taps, { axis: 2 }), -1);
}

function addLayer(context: Context, layer: Layer, input: string): string {
  const { graph } = context;
  switch (layer.kind) {
    case 'dense':
      return addDense(context, layer, input);
    case 'recurrent':
      return addRecurrent(context, layer, input);
    case 'window':
      return addWindow(context, layer, input);
    case 'parallel': {
      const branches = layer.branches.map((branch) => addLayers(context, branch, input));
      if (layer.join === 'add') return graph.node('Sum', branches);
      return layer.join === 'multiply'
        ? graph.node('Mul', branches)
        : graph.node('Concat', branches, { axis: COLUMNS });
    }
    case 'columns':
      return slice(graph, input, COLUMNS, layer.from, layer.from + layer.count);
    case 'dropout':
      return input;
    case 'reverse':
      return slice(graph, input, TIME, -1, -END, -1);
    case 'align': {
      const [delay, stride, one] = [layer.delay, layer.stride, 1].map((value) => graph.integers([value], []));
      const count = graph.node('Gather', [graph.node('Shape', [INPUT]), graph.integers([TIME], [])]);
      const frames = graph.node('Range', [delay!, graph.node('Add', [count, delay!]), one!]);
      return graph.node('Gather', [input, graph.node('Div', [frames, stride!])], { axis: TIME });
    }
  }
}

function addLayers(context: Context, layers: readonly Layer[], input: string): string {
  return layers.reduce((value, layer) => addLayer(context, layer, value), input);
}

function addPosteriors({ graph, network }: Context, logits: string): string {
  if (network.spec.output === 'softmax') return graph.node('Softmax', [logits], { axis: COLUMNS });
  const garbage = graph.node('Neg', [graph.node('ReduceMax', [logits], { axes: [COLUMNS] })]);
  return graph.node('Sigmoid', [graph.node('Concat', [garbage, logits], { axis: COLUMNS })]);
}

function addNormalisation(graph: Graph, input: string, moments: NonNullable<OnnxOptions['normalisation']>): string {
  const row = (name: keyof typeof moments): string =>
    graph.floats(name, { shape: [moments[name].length], data: Float32Array.from(moments[name]) });
  return graph.node('Div', [graph.node('Sub', [input, row('mean')]), row('deviation')]);
}

/** An ONNX file that takes `features`, a row for each of any number of frames, and gives `logits` and `posteriors`. */
export function toOnnx(network: Network, { normalisation, metadata = {} }: OnnxOptions = {}): Uint8Array {
  const graph = new Graph();
  const input = graph.input(INPUT, network.inputs);
  const context: Context = { graph, network };
  const standard = normalisation ? addNormalisation(graph, input, normalisation) : input;
  // Windows drop an unfinished stride, so these zeros leave exactly the steps that the last frame needs.
  const logits = addLayers(context, layersOf(network), padFrames(graph, standard, 0, lookAhead(network)));
  graph.output('logits', logits, outputCount(network));
  graph.output('posteriors', addPosteriors(context, logits), network.classes);
  return graph.encode(metadata);
}
