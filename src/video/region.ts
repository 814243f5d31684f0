import type { Square } from '../kernels/crop.js';

/**
 * A square of a picture that holds one face upright. Picture coordinates are continuous: the top left pixel covers 0
 * to 1 each way, so its centre is at (0.5, 0.5). The angle runs clockwise, as displayed.
 */
export type FaceRegion = Square;

export const MESH_POINTS = 468;

/** The mesh was trained on crops that leave a quarter of the face's size free on each side. */
export const REGION_SCALE = 1.5;

const LEFT_EYE_OUTER = 33;
const RIGHT_EYE_OUTER = 263;

/** Where to look for a face next, given its mesh `points` (x, y, z): their box, taken with the eyes level. */
export function regionAround(points: Float32Array): FaceRegion {
  const angle = Math.atan2(
    points[RIGHT_EYE_OUTER * 3 + 1]! - points[LEFT_EYE_OUTER * 3 + 1]!,
    points[RIGHT_EYE_OUTER * 3]! - points[LEFT_EYE_OUTER * 3]!,
  );
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  let left = Number.POSITIVE_INFINITY;
  let top = left;
  let right = -left;
  let bottom = -left;
  for (let i = 0; i < MESH_POINTS * 3; i += 3) {
    const across = cos * points[i]! + sin * points[i + 1]!;
    const down = cos * points[i + 1]! - sin * points[i]!;
    if (across < left) left = across;
    if (across > right) right = across;
    if (down < top) top = down;
    if (down > bottom) bottom = down;
  }
  const across = (left + right) / 2;
  const down = (top + bottom) / 2;
  const size = REGION_SCALE * Math.max(right - left, bottom - top);
  return { x: cos * across - sin * down, y: sin * across + cos * down, size, angle };
}

/** How far apart two regions are in place or size, as a share of the smaller one. */
export function regionShift(a: FaceRegion, b: FaceRegion): number {
  return Math.max(Math.hypot(a.x - b.x, a.y - b.y), Math.abs(a.size - b.size)) / Math.min(a.size, b.size);
}

/** A part of a picture, by its top left corner. */
export interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}
