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
  [10, 10, 0, -0.63, -0.147],
  [151, 151, 0, -0.437, -0.208],
  [168, 168, 0, -0.068, -0.232],
  [6, 6, 0, 0.021, -0.294],
  [197, 197, 0, 0.105, -0.354],
  [195, 195, 0, 0.18, -0.405],
  [4, 4, 0, 0.352, -0.496],
  [33, 263, 0.5, 0, 0],
  [133, 362, 0.209, 0.009, -0.066],
  [67, 297, 0.396, -0.601, -0.063],
  [54, 284, 0.706, -0.444, 0.197],
  [127, 356, 0.871, 0.034, 0.582],
  [234, 454, 0.862, 0.224, 0.631],
  [117, 346, 0.591, 0.193, 0.022],
];

const MOVING: readonly Pair[] = [
  [164, 164, 0, 0.583, -0.31],
  [0, 0, 0, 0.683, -0.316],
  [17, 17, 0, 0.903, -0.266],
  [200, 200, 0, 1.086, -0.223],
  [152, 152, 0, 1.357, -0.123],
  [105, 334, 0.448, -0.275, -0.145],
  [98, 327, 0.158, 0.492, -0.233],
  [50, 280, 0.536, 0.379, -0.041],
  [205, 425, 0.431, 0.472, -0.108],
  [61, 291, 0.276, 0.788, -0.125],
  [214, 434, 0.516, 0.831, 0.021],
  [211, 431, 0.347, 1.065, -0.072],
  [132, 361, 0.818, 0.625, 0.61],
  [172, 397, 0.668, 1, 0.428],
  [150, 379, 0.458, 1.199, 0.14],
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
