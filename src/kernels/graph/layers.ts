/** The shape of a picture of features, stored row by row with the channels of a pixel side by side. */
export interface Shape {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
  /** Floats from one pixel to the next. Layers round their channels up to whole vectors. */
  readonly pitch: number;
}

/** The source pixels that make one output pixel. */
export interface Window {
  readonly height: number;
  readonly width: number;
  readonly stride: number;
  /** Rows and columns of zeros before the source's first. */
  readonly top: number;
  readonly left: number;
}

/** One pass over the data: an operator, plus `bias` and `skip`, through an activation. */
export interface Layer extends Shape {
  readonly kind: 'convolution' | 'depthwise' | 'maxPool' | 'upsample';
  readonly source: Shape | Layer;
  readonly window: Window;
  /** In TFLite's order: output channel (convolutions only), row, column, source channel. */
  readonly filter?: Float32Array;
  readonly bias?: Float32Array;
  /** The residual connection. It may have fewer channels, and then reaches only the first ones. */
  readonly skip?: Layer;
  readonly activation?: 'relu' | 'prelu';
  /** PReLU's slope below zero, for each channel. */
  readonly slopes?: Float32Array;
}

export const LANES = 4;
export const FLOAT_BYTES = 4;
export const VECTOR_BYTES = LANES * FLOAT_BYTES;

/** The most rows or columns in a window. One pixel of zeros around each row then covers all padding. */
export const MAX_WINDOW = 3;

export function isLayer(shape: Shape): shape is Layer {
  return 'kind' in shape;
}

export function pixelBytes(shape: Shape): number {
  return shape.pitch * FLOAT_BYTES;
}
