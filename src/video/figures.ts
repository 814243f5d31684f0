import type { AppearOptions } from './appear.js';
import { appearColumns } from './appear.js';
import { type Basis, componentOf } from './basis.js';
import { CONTOURS } from './points.js';
import { SHAPE_POINTS, type ShapeOptions, shapeColumns } from './shape.js';

/** Lines of (x, y) points, with y growing downwards. */
export type Outline = (readonly [x: number, y: number])[][];

/** What one Shape component does to the mean face, three standard deviations each way. */
export interface ShapeMode {
  readonly name: string;
  /** Its share of the variance, from 0 to 1. */
  readonly share: number;
  readonly minus: Outline;
  readonly mean: Outline;
  readonly plus: Outline;
}

/** One Appear component as `size` x `size` grey values. */
export interface AppearPicture {
  readonly name: string;
  readonly share: number;
  readonly size: number;
  readonly grey: Uint8Array;
}

const DEVIATIONS = 3;

export function shapeModes(basis: Basis, options: ShapeOptions): ShapeMode[] {
  const points = SHAPE_POINTS[options.points];
  const axes = basis.mean.data.length / points.length;
  const lines = Object.values(CONTOURS)
    .map((contour) => contour.map((point) => axes * points.indexOf(point)).filter((offset) => offset >= 0))
    .filter((line) => line.length > 0);
  return shapeColumns(options).map((name, index) => {
    const direction = componentOf(basis, index);
    const reach = DEVIATIONS * Math.sqrt(basis.variances.data[index]!);
    const outline = (side: number): Outline => {
      const face = basis.mean.data.map((mean, i) => mean + side * reach * direction[i]!);
      return lines.map((line) => line.map((offset) => [face[offset]!, face[offset + 1]!]));
    };
    return { name, share: basis.shares.data[index]!, minus: outline(-1), mean: outline(0), plus: outline(1) };
  });
}

/** Intensities are drawn around middle grey. Orientations are drawn by each pixel's weight: white counts most. */
export function appearPictures(basis: Basis, options: AppearOptions): AppearPicture[] {
  const { size } = options.patch;
  const signed = options.values === 'intensities';
  return appearColumns(options).map((name, index) => {
    const component = componentOf(basis, index);
    const weights = signed
      ? component
      : component.subarray(0, size * size).map((cos, pixel) => Math.hypot(cos, component[pixel + size * size]!));
    const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), Number.MIN_VALUE);
    const grey = Uint8Array.from(weights, (weight) =>
      signed ? 128 + 127 * (weight / largest) : 255 * (weight / largest),
    );
    return { name, share: basis.shares.data[index]!, size, grey };
  });
}
