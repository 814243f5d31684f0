// An average face seen from the front: the mean of the mesh's points over 11 GRID speakers, made symmetric. The outer eye
// corners are at (-0.5, 0, 0) and (0.5, 0, 0); y grows downwards and z away from the camera.
import type { Vector } from './vector.js';

/** The mesh indices of a point on the left and of its mirror image, then the place of the one on the right. */
type Pair = readonly [left: number, right: number, x: number, y: number, z: number];

interface ReferencePoint {
  readonly index: number;
  readonly at: Vector;
}

const RIGID: readonly Pair[] = [
  [10, 10, 0, -0.626, -0.19],
  [151, 151, 0, -0.439, -0.233],
  [168, 168, 0, -0.054, -0.245],
  [6, 6, 0, 0.031, -0.293],
  [197, 197, 0, 0.112, -0.349],
  [195, 195, 0, 0.189, -0.41],
  [4, 4, 0, 0.373, -0.501],
  [33, 263, 0.5, 0, 0],
  [133, 362, 0.196, 0.016, -0.058],
  [67, 297, 0.388, -0.583, -0.102],
  [54, 284, 0.656, -0.394, 0.159],
  [127, 356, 0.762, 0.076, 0.549],
  [234, 454, 0.753, 0.245, 0.599],
  [117, 346, 0.578, 0.208, -0.001],
];

const MOVING: readonly Pair[] = [
  [164, 164, 0, 0.592, -0.29],
  [0, 0, 0, 0.713, -0.311],
  [17, 17, 0, 0.957, -0.245],
  [200, 200, 0, 1.106, -0.174],
  [152, 152, 0, 1.327, -0.058],
  [105, 334, 0.454, -0.271, -0.159],
  [98, 327, 0.187, 0.517, -0.217],
  [50, 280, 0.528, 0.394, -0.071],
  [205, 425, 0.435, 0.49, -0.128],
  [61, 291, 0.276, 0.818, -0.094],
  [214, 434, 0.496, 0.832, 0.015],
  [211, 431, 0.336, 1.06, -0.035],
  [132, 361, 0.718, 0.599, 0.573],
  [172, 397, 0.598, 0.94, 0.394],
  [150, 379, 0.424, 1.146, 0.171],
];

function bothSides([left, right, x, y, z]: Pair): ReferencePoint[] {
  const point: ReferencePoint = { index: right, at: [x, y, z] };
  return left === right ? [point] : [{ index: left, at: [-x, y, z] }, point];
}

/** Forehead, temples, eye corners, cheekbones and the ridge of the nose: what speech and laughter leave in place. */
export const RIGID_POINTS: readonly ReferencePoint[] = RIGID.flatMap(bothSides);

const SURFACE = [...RIGID_POINTS, ...MOVING.flatMap(bothSides)];

/** The depth of the face's surface, interpolated smoothly by inverse distance. */
export function referenceDepth(x: number, y: number): number {
  let total = 0;
  let weights = 0;
  for (const { at } of SURFACE) {
    const weight = 1 / (0.02 + (x - at[0]) ** 2 + (y - at[1]) ** 2) ** 3;
    total += weight * at[2];
    weights += weight;
  }
  return total / weights;
}
