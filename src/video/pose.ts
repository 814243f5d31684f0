import { type Frames, mapValidRows } from '../core/frames.js';
import { offsetOf } from './points.js';
import { RIGID_POINTS } from './reference-face.js';
import {
  byRow,
  centroid,
  dot,
  inverseTransposed,
  type Matrix3,
  outerSum,
  plus,
  times,
  transform,
  type Vector,
  vectorAt,
} from './vector.js';

/** How the reference face lies in a picture: its point (x, y, z) is at `origin + scale * (x, y, z) . axes`. */
export interface Pose {
  /** The face's own right, down and back, as unit vectors of the picture. */
  readonly axes: Matrix3;
  /** Pixels from one outer eye corner to the other, were the face seen from the front. */
  readonly scale: number;
  readonly origin: Vector;
}

const OFFSETS = RIGID_POINTS.map(({ index }) => offsetOf(index));
const CENTRE = centroid(RIGID_POINTS.map(({ at }) => at));
const CENTRED = RIGID_POINTS.map(({ at }) => plus(at, CENTRE, -1));
const SPREAD = CENTRED.reduce((total, point) => total + dot(point, point), 0);

/** The rotation nearest to a matrix, by Newton's iteration for the polar decomposition. */
function nearestRotation(matrix: Matrix3): Matrix3 {
  const norm = Math.sqrt(matrix.reduce((total, row) => total + dot(row, row), 0));
  let rotation = byRow((i) => times(matrix[i], 2 / norm));
  for (let step = 0; step < 7; step++) {
    const inverse = inverseTransposed(rotation);
    rotation = byRow((i) => times(plus(rotation[i], inverse[i]), 0.5));
  }
  return rotation;
}

/** The least-squares rotation, size and place of a row of points, from the parts that no expression moves. */
export function headPose(points: Float32Array): Pose {
  const seen = OFFSETS.map((offset) => vectorAt(points, offset));
  const covariance = outerSum(CENTRED, seen);
  const axes = nearestRotation(covariance);
  const scale = axes.reduce((total, axis, i) => total + dot(axis, covariance[i]!), 0) / SPREAD;
  const origin = axes.reduce((place, axis, i) => plus(place, axis, -scale * CENTRE[i]!), centroid(seen));
  return { axes, scale, origin };
}

/** A point of a row, as it would lie on a face of the reference's size that looks at the camera. */
export function frontalPoint(pose: Pose, points: Float32Array, offset: number): Vector {
  return times(transform(pose.axes, plus(vectorAt(points, offset), pose.origin, -1)), 1 / pose.scale);
}

/** Radians: yaw to the right of the picture, pitch downwards, roll clockwise. */
export function poseAngles({ axes: [right, down, back] }: Pose): Vector {
  return [
    Math.atan2(right[2], Math.hypot(right[0], right[1])),
    Math.atan2(down[2], back[2]),
    Math.atan2(right[1], right[0]),
  ];
}

export const POSE_COLUMNS: readonly string[] = [
  ...['yaw', 'pitch', 'roll'],
  ...['yaw', 'pitch', 'roll', 'x', 'y', 'size'].map((name) => `${name}_change`),
].map((name) => `pose_${name}`);

/**
 * The head's angles, and how they, its place (in eye distances) and its log size changed since the frame before. None
 * depends on where the face is or how large. A row with no face before it has no change.
 */
export function poseFrames(points: Frames): Frames {
  let last: { row: number; pose: Pose; angles: Vector } | undefined;
  return mapValidRows(points, POSE_COLUMNS, (input, output, row) => {
    const pose = headPose(input);
    const angles = poseAngles(pose);
    output.set(angles);
    if (last?.row === row - 1) {
      const [x, y] = times(plus(pose.origin, last.pose.origin, -1), 1 / pose.scale);
      output.set([...plus(angles, last.angles, -1), x, y, Math.log(pose.scale / last.pose.scale)], angles.length);
    }
    last = { row, pose, angles };
  });
}
