import * as z from 'zod';
import type { Tensors } from '../../core/tensor.js';

const MOST_UNITS = 512;
const MOST_LAYERS = 8;

const units = z.int().min(1).max(MOST_UNITS);
const stack = z.array(units).max(MOST_LAYERS);

const convolution = z.strictObject({
  channels: units.describe('Outputs at each position'),
  width: z.int().min(1).max(64).default(3).describe('Frames that one output reads; 1 makes a dense layer'),
  dilation: z.int().min(1).max(128).default(1).describe('Frames from one of those to the next'),
  stride: z.int().min(1).max(8).default(1).describe('Divides the frame rate of the layers above'),
});

const bandConvolution = convolution.extend({
  height: z.int().min(1).max(64).default(3).describe('Bands that one output reads'),
  bandStride: z.int().min(1).max(16).default(1).describe('Bands from one output to the next'),
});

/** A network's shape. Frames pass `bands`, `bottleneck`, `convolutions`, `layers`, the output and `smoothing`. */
export const networkSchema = z.strictObject({
  cell: z.enum(['lstm', 'peephole', 'gru']).default('lstm').describe('LSTM, LSTM with peepholes, or GRU'),
  layers: stack.default([32, 16]).describe('Cells of each recurrent layer'),
  bidirectional: z
    .boolean()
    .default(false)
    .describe('Add a second stack that reads backwards; they meet at the output'),
  output: z
    .enum(['softmax', 'sigmoid'])
    .default('softmax')
    .describe('Sigmoid gives one output to each class but garbage'),
  bands: z
    .strictObject({
      count: z.int().min(1).describe('The first this many inputs are a spectrum; the rest pass alongside'),
      layers: z.array(bandConvolution).min(1).max(MOST_LAYERS),
    })
    .optional()
    .describe('Causal convolutions over time and frequency, with ReLU'),
  bottleneck: z
    .strictObject({
      units: units.describe('Outputs for each group'),
      gated: z.boolean().default(false).describe('Scale them by sigmoid gates that read every group'),
    })
    .optional()
    .describe('A tanh layer of its own for each group of inputs, such as a modality'),
  convolutions: z.array(convolution).max(MOST_LAYERS).default([]).describe('Causal convolutions over time, with ReLU'),
  delay: z.int().min(0).max(500).default(0).describe('Frames that the network reads past a frame before it scores it'),
  smoothing: stack.default([]).describe('Cells of a second network that reads the logits of the first'),
  initialisation: z
    .enum(['scaled', 'uniform'])
    .default('scaled')
    .describe('First weights: scaled to each layer, or uniform in ±0.1'),
});

export type NetworkSpec = z.output<typeof networkSchema>;
export type Cell = NetworkSpec['cell'];

/** A whole network of its own for a run of the inputs. */
export const towerSchema = z.object({
  inputs: z.int().min(1),
  /** Whether its logits are multiplied by its last input, which is 0 where it has nothing to read. */
  gated: z.boolean(),
});

export type Tower = z.output<typeof towerSchema>;

/** All that fixes a network's layers. */
export interface Architecture {
  readonly spec: NetworkSpec;
  readonly inputs: number;
  /** The number of classes. Class 0 is garbage. */
  readonly classes: number;
  /** The widths of the groups of inputs that get a bottleneck each. Absent: one group. */
  readonly groups?: readonly number[];
  /** Late fusion: the logits are the sum of these networks', each shaped by `spec`. Only the first has `bands`. */
  readonly towers?: readonly Tower[];
}

/** Plain data, so it crosses threads and goes in a model file. */
export interface Network extends Architecture {
  readonly weights: Tensors;
}

/** The number of logits for each frame. */
export function outputCount({ spec, classes }: Pick<Architecture, 'spec' | 'classes'>): number {
  return spec.output === 'sigmoid' ? classes - 1 : classes;
}

function convolutionsOf(spec: NetworkSpec): NetworkSpec['convolutions'] {
  return [...(spec.bands?.layers ?? []), ...spec.convolutions];
}

/** How many input frames the convolutions reach back. */
export function reachOf(spec: NetworkSpec): number {
  return convolutionsOf(spec).reduceRight(
    (above, { width, dilation, stride }) => above * stride + (width - 1) * dilation,
    0,
  );
}

/** The input frames in one step of the recurrent layers. */
export function strideOf(spec: NetworkSpec): number {
  return convolutionsOf(spec).reduce((product, layer) => product * layer.stride, 1);
}
