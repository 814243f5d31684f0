import { LANES, type Layer, MAX_WINDOW, type Shape, type Window } from './layers.js';
import { demand, type TfliteModel, type TfliteOperator, type TfliteTensor, valuesOf } from './tflite.js';

/** Limits on a whole model, each at least ten times what the largest face network needs. */
const MAX_VALUES = 50e6;
const MAX_PRODUCTS = 2e9;
const MAX_SIDE = 1024;
const MAX_DEPTH = 1024;

const SAME_PADDING = 0;
const FUSED_RELU = 1;
const ONE_PIXEL: Window = { height: 1, width: 1, stride: 1, top: 0, left: 0 };
const MISMATCH = 'has layers whose shapes do not fit together';

/** The layers behind a model's first `count` outputs, with activations, additions and padding folded into them. */
export function fuseLayers(model: TfliteModel, count: number): { input: Shape; outputs: Layer[] } {
  demand(model.outputs.length >= count, 'has too few outputs');
  const fuser = new Fuser(model);
  return { input: fuser.input, outputs: model.outputs.slice(0, count).map((tensor) => fuser.output(tensor)) };
}

function shapeOf(tensor: TfliteTensor): Shape {
  const [batch = 0, height = 0, width = 0, channels = 0] = tensor.shape;
  demand(tensor.shape.length === 4 && Math.abs(batch) === 1, 'has a layer that is not one picture');
  demand(Math.min(height, width, channels) > 0 && Math.max(height, width) <= MAX_SIDE, 'has a layer of absurd size');
  return { height, width, channels, pitch: Math.ceil(channels / LANES) * LANES };
}

function sameSize(a: Shape, b: Shape): boolean {
  return a.height === b.height && a.width === b.width;
}

/** Convolutions and pools number their padding and stride options alike. */
function windowOf({ options }: TfliteOperator, source: Shape, output: Shape, height: number, width: number): Window {
  const stride = options?.integer(1) ?? 0;
  demand(options?.integer(2) === stride, 'has unequal strides');
  demand(
    [height, width, stride].every((size) => size >= 1 && size <= MAX_WINDOW),
    `has a filter or stride above ${MAX_WINDOW}`,
  );
  const padded = options.byte(0) === SAME_PADDING;
  const before = (from: number, to: number, size: number): number => {
    demand(to === Math.ceil((padded ? from : from - size + 1) / stride), MISMATCH);
    return Math.max(0, (to - 1) * stride + size - from) >> 1;
  };
  const top = before(source.height, output.height, height);
  return { height, width, stride, top, left: before(source.width, output.width, width) };
}

function withFusedActivation(layer: Layer, code = 0): Layer {
  demand(code === 0 || code === FUSED_RELU, 'uses an unsupported activation');
  return code === FUSED_RELU ? { ...layer, activation: 'relu' } : layer;
}

class Fuser {
  readonly input: Shape;
  private readonly makers = new Map<TfliteTensor | undefined, TfliteOperator>();
  private readonly readers = new Map<TfliteTensor | undefined, number>();
  private readonly layers = new Map<TfliteTensor | undefined, Layer>();
  private depth = 0;
  private values = 0;
  private products = 0;

  constructor(private readonly model: TfliteModel) {
    const shape = shapeOf(model.input);
    this.input = { ...shape, pitch: shape.channels };
    this.spend(shape.height * shape.width * shape.pitch);
    for (const operator of model.operators) this.makers.set(operator.output, operator);
    for (const tensor of [...model.outputs, ...model.operators.flatMap((operator) => operator.inputs)]) {
      this.readers.set(tensor, (this.readers.get(tensor) ?? 0) + 1);
    }
  }

  /** A final reshape keeps the order of the values, so it needs no work. */
  output(tensor: TfliteTensor): Layer {
    const maker = this.makers.get(tensor);
    return this.layer(maker?.name === 'reshape' ? maker.inputs[0] : tensor);
  }

  private layer(tensor: TfliteTensor | undefined): Layer {
    const known = this.layers.get(tensor);
    if (known) return known;
    const maker = this.makers.get(tensor);
    demand(maker, 'reads a layer that nothing computes');
    demand(++this.depth <= MAX_DEPTH, 'is too deep, or has a loop');
    const shape = shapeOf(maker.output);
    this.spend(shape.height * (shape.width + 2) * shape.pitch);
    const layer = this.build(maker, shape);
    demand(sameSize(layer, shape) && layer.channels === shape.channels, MISMATCH);
    this.depth--;
    this.layers.set(tensor, layer);
    return layer;
  }

  private build(operator: TfliteOperator, shape: Shape): Layer {
    const [first, second] = operator.inputs;
    switch (operator.name) {
      case 'convolution':
      case 'depthwise':
        return this.convolution(operator.name, operator, shape);
      case 'maxPool':
        return this.maxPool(operator, shape);
      case 'resize':
        return this.upsample(operator, shape);
      case 'add':
        return withFusedActivation(this.sum(operator), operator.options?.byte(0));
      case 'relu':
        return { ...this.unfinished(first), activation: 'relu' };
      case 'prelu':
        return { ...this.unfinished(first), activation: 'prelu', slopes: this.constant(second, shape.channels) };
      default:
        demand(false, `uses TFLite operator ${operator.code} in a way that is not supported`);
    }
  }

  private convolution(kind: 'convolution' | 'depthwise', operator: TfliteOperator, shape: Shape): Layer {
    const [input, weights, offsets] = operator.inputs;
    const dense = kind === 'convolution';
    const source = dense && input === this.model.input ? this.input : this.layer(input);
    const [filters, height = 0, width = 0, channels] = weights?.shape ?? [];
    demand(channels === source.channels && filters === (dense ? shape.channels : 1), MISMATCH);
    demand(dense || channels === shape.channels, MISMATCH);
    const window = windowOf(operator, source, shape, height, width);
    const activationField = dense ? 3 : 4;
    const dilations = [1, 2].map((after) => operator.options?.integer(activationField + after, 1));
    demand(dilations[0] === 1 && dilations[1] === 1, 'has dilated filters');
    const size = filters * height * width * channels;
    this.spend(size, size * shape.height * shape.width);
    const filter = this.constant(weights, size);
    const bias = offsets && this.constant(offsets, shape.channels);
    const layer = { ...shape, kind, source, window, filter, bias };
    return withFusedActivation(layer, operator.options?.byte(activationField));
  }

  private maxPool(operator: TfliteOperator, shape: Shape): Layer {
    const { inputs, options } = operator;
    const source = this.layer(inputs[0]);
    const window = windowOf(operator, source, shape, options?.integer(4) ?? 0, options?.integer(3) ?? 0);
    const reach = (count: number, size: number): number => (count - 1) * window.stride + size;
    demand(
      reach(shape.height, window.height) <= source.height && reach(shape.width, window.width) <= source.width,
      'pools past the edge of a layer',
    );
    demand(source.channels === shape.channels, MISMATCH);
    return withFusedActivation({ ...shape, kind: 'maxPool', source, window }, options?.byte(5));
  }

  private upsample({ inputs, options }: TfliteOperator, shape: Shape): Layer {
    const source = this.layer(inputs[0]);
    demand(options?.byte(2) === 0 && options.byte(3) === 1, 'resizes without half-pixel centres');
    demand(shape.height === 2 * source.height && shape.width === 2 * source.width, 'resizes by a factor other than 2');
    demand(source.channels === shape.channels, MISMATCH);
    return { ...shape, kind: 'upsample', source, window: ONE_PIXEL };
  }

  /** One term becomes the other's residual connection. */
  private sum({ inputs: [first, second] }: TfliteOperator): Layer {
    const swap = this.makers.get(second)?.name === 'pad' || !this.canFold(second);
    const [main, other] = swap ? [first, second] : [second, first];
    const open = this.unfinished(main);
    const layer = open.skip ? this.copy(this.layer(main)) : open;
    const pad = this.makers.get(other);
    const skip = pad?.name === 'pad' ? this.beforePadding(pad) : this.layer(other);
    demand(sameSize(skip, layer) && skip.channels <= layer.channels, MISMATCH);
    demand(other?.shape[3] === layer.channels, MISMATCH);
    return { ...layer, skip };
  }

  private beforePadding({ inputs: [input, amounts] }: TfliteOperator): Layer {
    const others = this.constant(amounts, 8).subarray(0, 7);
    demand(!others.some(Boolean), 'pads something other than the last channels');
    return this.layer(input);
  }

  private canFold(tensor: TfliteTensor | undefined): boolean {
    return this.readers.get(tensor) === 1 && !this.layer(tensor).activation;
  }

  /** A layer that gives `tensor` and may take on more work, as nothing else needs its result. */
  private unfinished(tensor: TfliteTensor | undefined): Layer {
    return this.canFold(tensor) ? this.layer(tensor) : this.copy(this.layer(tensor));
  }

  private copy(source: Layer): Layer {
    const { height, width, channels, pitch } = source;
    return { height, width, channels, pitch, kind: 'maxPool', source, window: ONE_PIXEL };
  }

  /** Half-precision weights reach their layer through an operator that widens them. */
  private constant(tensor: TfliteTensor | undefined, count: number): Float32Array {
    const maker = this.makers.get(tensor);
    const stored = maker?.name === 'dequantize' ? maker.inputs[0] : tensor;
    demand(stored, 'lacks the weights of a layer');
    return valuesOf(stored, count);
  }

  private spend(values: number, products = 0): void {
    this.values += values;
    this.products += products;
    demand(this.values <= MAX_VALUES && this.products <= MAX_PRODUCTS, 'is far larger than a face network');
  }
}
