// What each face stream is made of, and how its basis is fitted.
import { InputError } from '../../core/errors.js';
import { type FrameRange, type Frames, sliceFrames, splitRange } from '../../core/frames.js';
import type { Random } from '../../core/random.js';
import { appearColumns, fitAppear, projectAppear } from '../../video/appear.js';
import type { Basis } from '../../video/basis.js';
import { LANDMARK_COLUMNS, landmarkFrames } from '../../video/points.js';
import { POSE_COLUMNS, poseFrames } from '../../video/pose.js';
import { fitShape, projectShape, shapeColumns } from '../../video/shape.js';
import type { FaceTracks } from '../../video/tracks.js';
import type { Recipe } from '../recipes/schema.js';
import type { FaceStream, Stream } from './streams.js';

export interface Bases {
  readonly shape?: Basis;
  readonly appear?: Basis;
}

export type FaceOptions = Pick<Recipe, 'shape' | 'appear'>;

/** Some pictures of one face. */
export interface FaceSpan {
  readonly tracks: FaceTracks;
  readonly id: string;
  readonly range: FrameRange;
}

/** Pictures read at a time: 4 MB of the paper's patches. */
export const PICTURE_BLOCK = 250;

export function faceColumns(stream: FaceStream, { shape, appear }: FaceOptions): readonly string[] {
  if (stream === 'shape') return shapeColumns(shape);
  if (stream === 'appear') return appearColumns(appear);
  return stream === 'pose' ? POSE_COLUMNS : LANDMARK_COLUMNS;
}

function basisOf(bases: Bases, stream: keyof Bases): Basis {
  const basis = bases[stream];
  if (!basis) throw new InputError(`The model was trained without ${stream} features, so it has no basis for them.`);
  return basis;
}

/** A stream's values for exactly the pictures of a span. */
export function measureFace(stream: FaceStream, span: FaceSpan, options: FaceOptions, bases: Bases): Frames {
  const { tracks, id, range } = span;
  switch (stream) {
    case 'landmarks':
      return landmarkFrames(tracks.points(id, range));
    case 'shape':
      return projectShape(basisOf(bases, stream), tracks.points(id, range), options.shape);
    case 'appear':
      return projectAppear(basisOf(bases, stream), tracks.patches(id, options.appear.patch, range), options.appear);
    case 'pose':
      return sliceFrames(poseFrames(tracks.points(id, { ...range, from: range.from - 1 })), range);
  }
}

/** Fits the bases that the streams need, reading the spans a block at a time. */
export async function fitBases(
  spans: readonly FaceSpan[],
  streams: readonly Stream[],
  options: FaceOptions,
  random: Random,
): Promise<Bases> {
  function* read(rows: (span: FaceSpan) => Frames): Generator<Frames> {
    for (const span of spans) for (const range of splitRange(span.range, PICTURE_BLOCK)) yield rows({ ...span, range });
  }
  const points = read(({ tracks, id, range }) => tracks.points(id, range));
  const patches = read(({ tracks, id, range }) => tracks.patches(id, options.appear.patch, range));
  return {
    shape: streams.includes('shape') ? await fitShape(points, options.shape) : undefined,
    appear: streams.includes('appear') ? await fitAppear(patches, options.appear, random) : undefined,
  };
}
