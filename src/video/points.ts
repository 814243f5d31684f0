import { type Frames, mapValidRows } from '../core/frames.js';

/** The paper's 20 points as face-mesh indices. "Left" is the left of the picture. */
export const LANDMARKS = {
  brow_left_outer: 70,
  brow_left_inner: 107,
  brow_right_inner: 336,
  brow_right_outer: 300,
  eye_left_outer: 33,
  eye_left_top: 159,
  eye_left_inner: 133,
  eye_left_bottom: 145,
  eye_right_inner: 362,
  eye_right_top: 386,
  eye_right_outer: 263,
  eye_right_bottom: 374,
  nose_left: 98,
  nose_tip: 1,
  nose_right: 327,
  mouth_left: 61,
  mouth_top: 0,
  mouth_right: 291,
  mouth_bottom: 17,
  chin: 152,
} as const;

/** Lines through the mesh, in drawing order. */
export const CONTOURS = {
  leftBrow: [70, 63, 105, 66, 107],
  rightBrow: [336, 296, 334, 293, 300],
  leftEye: [33, 160, 159, 158, 133, 153, 145, 144, 33],
  rightEye: [362, 385, 386, 387, 263, 373, 374, 380, 362],
  nose: [98, 1, 327],
  outerLips: [61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146, 61],
  innerLips: [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95, 78],
  jaw: [172, 150, 176, 152, 400, 379, 397],
} as const;

const MIDLINE = [10, 151, 9, 168, 6, 197, 195, 4, 2, 164, 18, 200, 199];
const CHEEKS = [117, 346, 50, 280, 205, 425, 216, 436, 214, 434, 211, 431];
const OUTLINE = [54, 284, 67, 297, 127, 356, 234, 454, 132, 361];

/** The mesh indices that are kept of each tracked face, in the order of a row of points. */
const KEPT_POINTS: readonly number[] = [
  ...new Set([...Object.values(LANDMARKS), ...Object.values(CONTOURS).flat(), ...MIDLINE, ...CHEEKS, ...OUTLINE]),
];

/** A row of points: x and y in pixels of the picture, and z in the same unit, growing away from the camera. */
export const POINT_COLUMNS: readonly string[] = KEPT_POINTS.flatMap((point) =>
  ['x', 'y', 'z'].map((axis) => `mesh_${point}_${axis}`),
);

export const LANDMARK_COLUMNS: readonly string[] = Object.keys(LANDMARKS).flatMap((name) => [`${name}_x`, `${name}_y`]);

/** Where a mesh point's x lies in a row of points. Its y and z follow. */
export function offsetOf(meshIndex: number): number {
  return 3 * KEPT_POINTS.indexOf(meshIndex);
}

/** The kept points of a whole mesh. */
export function keepPoints(mesh: Float32Array): Float32Array {
  const kept = new Float32Array(POINT_COLUMNS.length);
  for (let i = 0; i < KEPT_POINTS.length; i++) {
    for (let axis = 0; axis < 3; axis++) kept[3 * i + axis] = mesh[3 * KEPT_POINTS[i]! + axis]!;
  }
  return kept;
}

/** The paper's 20 points, in pixels. */
export function landmarkFrames(points: Frames): Frames {
  return mapValidRows(points, LANDMARK_COLUMNS, (row, output) => {
    // The landmarks lead a row of points.
    for (let i = 0; i < output.length / 2; i++) {
      output[2 * i] = row[3 * i]!;
      output[2 * i + 1] = row[3 * i + 1]!;
    }
  });
}
