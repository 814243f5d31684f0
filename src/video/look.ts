import type { Picture } from '../core/picture.js';
import type { Pose } from './pose.js';
import { faceGrid, poseMap, warpPlane } from './warp.js';

/** A tiny picture of a head, turned to face the camera: its luma, then coarser U and V planes. */
export type Look = Uint8Array;

export const LOOK_SIZE = 24;
const HEAD = { top: -1.1, side: 2.4 };
const LUMA_GRID = faceGrid(HEAD, LOOK_SIZE);
const CHROMA_GRID = faceGrid(HEAD, 6);

export function lookOf(picture: Picture, pose: Pose): Look {
  const map = poseMap(pose);
  return Buffer.concat(
    ([0, 1, 2] as const).map((plane) => warpPlane(picture, plane, plane ? CHROMA_GRID : LUMA_GRID, map)),
  );
}

export function lookDistance(a: Look, b: Look): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += Math.abs(a[i]! - b[i]!);
  return total / a.length / 40;
}
