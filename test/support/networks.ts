import { networkSchema } from '../../src/classify/network/spec.js';
import { untrained } from '../../src/classify/network/weights.js';
import { Random } from '../../src/core/random.js';

export const INPUTS = 11;
export const CLASSES = 3;

const bands = {
  count: 7,
  layers: [
    { channels: 3, width: 2, height: 3, bandStride: 2, stride: 2 },
    { channels: 5, width: 2, dilation: 2, height: 2 },
  ],
};

/** Small networks that between them use every kind of layer, at sizes that fill no vector evenly. */
export const SPECS = {
  lstm: { cell: 'lstm', layers: [5] },
  'deep peephole LSTM': { cell: 'peephole', layers: [9, 1, 3] },
  'deep GRU': { cell: 'gru', layers: [17, 3] },
  BLSTM: { cell: 'peephole', layers: [6, 3], bidirectional: true },
  'bidirectional GRU with sigmoids': { cell: 'gru', layers: [4], bidirectional: true, output: 'sigmoid' },
  'convolutions alone': {
    layers: [],
    convolutions: [
      { channels: 6, dilation: 2 },
      { channels: 5, width: 1 },
    ],
    delay: 2,
  },
  'strides and a delay': {
    layers: [4],
    convolutions: [
      { channels: 6, stride: 2 },
      { channels: 5, width: 2, stride: 3 },
    ],
    delay: 5,
  },
  'bands and a gated bottleneck': { cell: 'gru', layers: [4], bands, bottleneck: { units: 3, gated: true } },
  'bands alone': { layers: [], bands: { count: INPUTS, layers: [{ channels: 2, width: 1 }] } },
  smoothing: {
    layers: [5],
    bottleneck: { units: 2 },
    convolutions: [{ channels: 4, stride: 2 }],
    delay: 3,
    smoothing: [3],
  },
  'bidirectional smoothing': { layers: [4], bidirectional: true, bands, delay: 1, smoothing: [3, 2] },
  towers: {
    layers: [3],
    bands,
    delay: 3,
    towers: [
      { inputs: 7, gated: false },
      { inputs: 4, gated: true },
    ],
  },
};

/** A network in which every weight, bias and peephole is far from zero. */
export function randomNetwork({ towers, ...options }, seed = 1) {
  const random = new Random('network', seed);
  const network = untrained(
    {
      spec: networkSchema.parse(options),
      inputs: INPUTS,
      classes: CLASSES,
      ...(options.bottleneck && { groups: [8, 3] }),
      ...(towers && { towers }),
    },
    random,
  );
  for (const { data } of Object.values(network.weights)) data.set(data.map(() => random.uniform(-0.6, 0.6)));
  return network;
}

/** Random inputs and targets, some of them unscored. */
export function randomSequence(rows, seed = 1) {
  const random = new Random('sequence', rows, seed);
  return {
    rows,
    input: Float32Array.from({ length: rows * INPUTS }, () => random.normal()),
    targets: Int16Array.from({ length: rows }, () => random.integer(CLASSES + 1) - 1),
  };
}

/** A task that needs memory: noisy runs of one class, whose first frame alone shows the class clearly. */
export function cuedSequence(rows, seed) {
  const random = new Random('cued', seed);
  const input = Float32Array.from({ length: rows * INPUTS }, () => 0.5 * random.normal());
  const targets = new Int16Array(rows);
  for (let row = 0; row < rows; row += 6 + random.integer(10)) {
    const target = random.integer(CLASSES);
    targets.fill(target, row);
    input[row * INPUTS + target] += 4;
  }
  return { rows, input, targets };
}
