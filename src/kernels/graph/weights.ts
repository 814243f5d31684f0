import { LANES, type Layer } from './layers.js';

/** Neighbouring output vectors of a pixel, computed by one loop in `blocks` of `vectors` each. */
export interface Band {
  readonly first: number;
  readonly blocks: number;
  readonly vectors: number;
  /** Whether the residual connection reaches these channels. */
  readonly skips: boolean;
}

/**
 * The output pixels and vectors whose sums a convolution keeps in registers. Eight sums hide the latency of a
 * multiply-add, and V8 has fifteen registers for the sums and one step's operands together.
 */
export function tileOf({ kind, width, pitch }: Layer): { pixels: number; vectors: number } {
  if (kind !== 'convolution') return { pixels: 1, vectors: 1 };
  if (width % 4 === 0 && (pitch / LANES) % 2 === 0) return { pixels: 4, vectors: 2 };
  if (width % 3 === 0) return { pixels: 3, vectors: 3 };
  return width % 2 === 0 ? { pixels: 2, vectors: 4 } : { pixels: 1, vectors: 6 };
}

/** A layer's output vectors in whole tiles and remainders, first those with a residual connection. */
export function bandsOf(layer: Layer): Band[] {
  const { vectors } = tileOf(layer);
  const split = (first: number, end: number, skips: boolean): Band[] => {
    const rest = (end - first) % vectors;
    return [
      { first, blocks: (end - first - rest) / vectors, vectors, skips },
      { first: end - rest, blocks: 1, vectors: rest, skips },
    ];
  };
  const skipped = (layer.skip?.pitch ?? 0) / LANES;
  return [...split(0, skipped, true), ...split(skipped, layer.pitch / LANES, false)].filter(
    (band) => band.blocks * band.vectors > 0,
  );
}

/** The products that make one output value. */
export function tapsOf({ kind, window, source }: Layer): number {
  return window.height * window.width * (kind === 'convolution' ? source.pitch : 1);
}

/** The number of floats that `packWeights` fills. */
export function packedLength(layer: Layer): number {
  return (2 + (layer.filter ? tapsOf(layer) : 0)) * layer.pitch;
}

/** Lays out a layer's constants, over zeros, as its routine reads them: biases, slopes less one, then the filter. */
export function packWeights(layer: Layer, packed: Float32Array): void {
  const { kind, pitch, channels, filter, bias = [], slopes } = layer;
  packed.set(bias);
  packed.set(slopes?.map((slope) => slope - 1) ?? [], pitch);
  if (kind === 'convolution') {
    for (const band of bandsOf(layer)) packBand(layer, band, packed.subarray(2 * pitch));
  } else if (filter) {
    for (let tap = 0; tap < tapsOf(layer); tap++) {
      packed.set(filter.subarray(tap * channels, (tap + 1) * channels), (2 + tap) * pitch);
    }
  }
}

/** Each block's weights lie together, tap by tap, so that the innermost loop reads them in order. */
function packBand(layer: Layer, { first, blocks, vectors }: Band, packed: Float32Array): void {
  const { source, window, filter } = layer;
  const taps = tapsOf(layer);
  const lanes = vectors * LANES;
  const places = window.height * window.width;
  const end = Math.min(layer.channels, first * LANES + blocks * lanes);
  for (let channel = first * LANES; channel < end; channel++) {
    const lane = (channel - first * LANES) % lanes;
    for (let place = 0; place < places; place++) {
      const from = (channel * places + place) * source.channels;
      const to = (channel - lane) * taps + place * source.pitch * lanes + lane;
      scatter(filter!, from, source.channels, packed, to, lanes);
    }
  }
}

/** A function of its own, so that V8 optimises it after a few calls. */
function scatter(
  values: Float32Array,
  from: number,
  count: number,
  target: Float32Array,
  to: number,
  stride: number,
): void {
  for (let i = 0; i < count; i++) target[to + i * stride] = values[from + i]!;
}
