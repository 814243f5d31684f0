import * as z from 'zod';
import { distinct, indices, sum } from '../core/collections.js';
import { type Frames, mapValidRows, validRows } from '../core/frames.js';
import type { Tensors } from '../core/tensor.js';
import { type Basis, basisFrom, createBasis, principalAxes, requireFaces } from './basis.js';
import { CONTOURS, LANDMARKS, offsetOf } from './points.js';
import { frontalPoint, headPose } from './pose.js';
import { vectorAt } from './vector.js';

const PAPER = Object.values(LANDMARKS);
const MOUTH = [...CONTOURS.outerLips, ...CONTOURS.innerLips, ...CONTOURS.jaw];

/** The mesh indices that Shape can be made of. */
export const SHAPE_POINTS: Readonly<Record<'paper' | 'lips' | 'mouth', readonly number[]>> = {
  paper: PAPER,
  lips: distinct([...PAPER, ...MOUTH]),
  mouth: distinct(MOUTH),
};

export const shapeSchema = z
  .strictObject({
    points: z
      .enum(['paper', 'lips', 'mouth'])
      .default('paper')
      .describe('paper: the 20 landmarks; lips: those, 40 lip points and the jaw; mouth: the lips and jaw alone'),
    align: z
      .enum(['none', '3d'])
      .default('none')
      .describe("none: pixels of the picture; 3d: with the head's rotation, place and size removed"),
    depth: z.boolean().default(false).describe("Use each point's depth as well as its x and y"),
    first: z.int().min(1).default(5).describe('The first principal component to keep, counted from 1'),
    count: z.int().min(1).default(6).describe('How many principal components to keep'),
  })
  .refine((options) => options.first + options.count - 1 <= shapeWidth(options), {
    error: 'Shape cannot keep more components than its points have coordinates',
  });

export type ShapeOptions = z.output<typeof shapeSchema>;

function shapeWidth({ points, depth }: { points: keyof typeof SHAPE_POINTS; depth: boolean }): number {
  return SHAPE_POINTS[points].length * (depth ? 3 : 2);
}

export function shapeColumns({ first, count }: ShapeOptions): string[] {
  return indices(count).map((index) => `shape_${first + index}`);
}

/** The Shape basis among a model file's tensors. */
export function shapeBasisFrom(tensors: Tensors, options: ShapeOptions): Basis {
  return basisFrom(tensors, options.count, shapeWidth(options));
}

/** Turns a row of points into the coordinates that the options choose. Each call overwrites the last result. */
function coordinateReader(options: ShapeOptions): (points: Float32Array) => Float64Array {
  const offsets = SHAPE_POINTS[options.points].map(offsetOf);
  const coordinates = new Float64Array(shapeWidth(options));
  const axes = coordinates.length / offsets.length;
  return (points) => {
    const pose = options.align === '3d' ? headPose(points) : undefined;
    offsets.forEach((offset, i) => {
      const point = pose ? frontalPoint(pose, points, offset) : vectorAt(points, offset);
      for (let axis = 0; axis < axes; axis++) coordinates[i * axes + axis] = point[axis]!;
    });
    return coordinates;
  };
}

/** Fits the point distribution model in one pass, holding only running moments (Welford's method). */
export async function fitShape(points: Iterable<Frames>, options: ShapeOptions): Promise<Basis> {
  const read = coordinateReader(options);
  const width = shapeWidth(options);
  const mean = new Float64Array(width);
  const step = new Float64Array(width);
  const scatter = indices(width).map((i) => new Float64Array(i + 1));
  let frames = 0;
  for (const row of validRows(points)) {
    const coordinates = read(row);
    frames++;
    for (let i = 0; i < width; i++) {
      step[i] = coordinates[i]! - mean[i]!;
      mean[i]! += step[i]! / frames;
      const rest = coordinates[i]! - mean[i]!;
      const sums = scatter[i]!;
      for (let j = 0; j <= i; j++) sums[j]! += rest * step[j]!;
    }
  }
  requireFaces(frames, 'Shape');
  const covariance = indices(width).map((i) =>
    indices(width).map((j) => scatter[Math.max(i, j)]![Math.min(i, j)]! / (frames - 1)),
  );
  const axes = await principalAxes(covariance);
  const kept = axes.slice(options.first - 1, options.first - 1 + options.count);
  return createBasis(mean, kept, sum(axes.map(({ variance }) => variance)));
}

/** Each face's place along the kept components. */
export function projectShape(basis: Basis, points: Frames, options: ShapeOptions): Frames {
  const read = coordinateReader(options);
  const mean = basis.mean.data;
  const components = basis.components.data;
  return mapValidRows(points, shapeColumns(options), (row, output) => {
    const coordinates = read(row);
    for (let k = 0; k < output.length; k++) {
      let total = 0;
      for (let i = 0; i < mean.length; i++) total += (coordinates[i]! - mean[i]!) * components[k * mean.length + i]!;
      output[k] = total;
    }
  });
}
