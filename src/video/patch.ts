import * as z from 'zod';
import { indices } from '../core/collections.js';
import type { Picture } from '../core/picture.js';
import { LANDMARKS, offsetOf } from './points.js';
import { headPose } from './pose.js';
import { inverseTransposed, outerSum, transform, type Vector, vectorAt } from './vector.js';
import { type FaceArea, type FaceMap, faceGrid, poseMap, warpPlane } from './warp.js';

export const patchSchema = z.strictObject({
  area: z
    .enum(['face', 'lower', 'mouth'])
    .default('face')
    .describe('face: brows to chin; lower: nose to chin, with the cheeks; mouth: the lips and their surroundings'),
  warp: z
    .enum(['affine', 'mesh'])
    .default('affine')
    .describe("affine: from the eye corners and nose tip; mesh: in 3-D, which also undoes the head's turn and nod"),
  size: z.int().min(8).max(128).multipleOf(4).default(64).describe('Pixels a side'),
});

export type PatchOptions = z.output<typeof patchSchema>;

/** The paper's reference face, in pixels of its 64 x 64 patch. */
const ANCHORS = [
  [LANDMARKS.eye_left_outer, 15.2, 14],
  [LANDMARKS.eye_left_inner, 25.6, 14.5],
  [LANDMARKS.eye_right_inner, 38.7, 14.5],
  [LANDMARKS.eye_right_outer, 48.8, 14],
  [LANDMARKS.nose_tip, 33.2, 30.9],
] as const;
const EYE_DISTANCE = 33.6;
const ANCHOR_OFFSETS = ANCHORS.map(([index]) => offsetOf(index));
const ANCHOR_PLACES = ANCHORS.map(([, x, y]): Vector => [(x - 32) / EYE_DISTANCE, (y - 14) / EYE_DISTANCE, 1]);

const AREAS: Record<PatchOptions['area'], FaceArea> = {
  face: { top: -14 / EYE_DISTANCE, side: 64 / EYE_DISTANCE },
  lower: { top: 0.3, side: 1.2 },
  mouth: { top: 0.45, side: 0.85 },
};

/** The least-squares affine map from the reference face's eye corners and nose tip to those in the picture. */
function affineMap(points: Float32Array): FaceMap {
  const normal = inverseTransposed(outerSum(ANCHOR_PLACES, ANCHOR_PLACES));
  const moments = outerSum(
    ANCHOR_OFFSETS.map((offset) => vectorAt(points, offset)),
    ANCHOR_PLACES,
  );
  const [xx, xy, x] = transform(normal, moments[0]);
  const [yx, yy, y] = transform(normal, moments[1]);
  return { x: [xx, xy, 0], y: [yx, yy, 0], origin: [x, y, 0] };
}

export function patchColumns({ size }: PatchOptions): string[] {
  return indices(size * size).map((pixel) => `pixel_${pixel}`);
}

/** A function that cuts the aligned grey patch of a face out of its picture. */
export function patchCutter(options: PatchOptions): (picture: Picture, points: Float32Array) => Uint8Array {
  const grid = faceGrid(AREAS[options.area], options.size);
  return (picture, points) =>
    warpPlane(picture, 0, grid, options.warp === 'mesh' ? poseMap(headPose(points)) : affineMap(points));
}
