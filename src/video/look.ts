import type { Picture } from '../core/picture.js';
import type { Pose } from './pose.js';
import { faceGrid, poseMap, warpPlane } from './warp.js';

/**
 * A tiny picture of a head and what is right behind it, turned to face the camera: its luma, then coarser U and V
 * planes. It is enough to notice that someone else has taken a place, and too little to recognise anyone elsewhere.
 */
export type Look = Uint8Array;

/** Pixels a side of the luma. */
export const LOOK_SIZE = 24;
/**
 * Looks nearer than this are one person's. GRID's speakers, all in front of one blue wall, are at least 0.69 apart;
 * one face changes by at most 0.49 from a picture to the next.
 */
export const SAME_LOOK = 0.6;

const HEAD = { top: -1.1, side: 2.4 };
const LUMA_GRID = faceGrid(HEAD, LOOK_SIZE, 4);
const CHROMA_GRID = faceGrid(HEAD, 6);
const LUMA_BYTES = LOOK_SIZE * LOOK_SIZE;
/** A step in grey level, from -255 up, compressed so that the face's soft edges count beside the hair's hard ones. */
const EDGE = new Float32Array(511).map((_, i) => (i - 255) / Math.sqrt(Math.abs(i - 255) + 4));
/** A mean difference in U and V of this many levels counts as much as edges that have nothing in common. */
const CHROMA_UNIT = 10;

export function lookOf(picture: Picture, pose: Pose): Look {
  const map = poseMap(pose);
  return Buffer.concat(
    ([0, 1, 2] as const).map((plane) => warpPlane(picture, plane, plane ? CHROMA_GRID : LUMA_GRID, map)),
  );
}

/** The cosine between two looks' edges, which a change of exposure leaves alone. */
function edgeSimilarity(a: Look, b: Look): number {
  let shared = 0;
  let squaresA = 1;
  let squaresB = 1;
  for (let y = 1; y < LOOK_SIZE; y++) {
    for (let at = y * LOOK_SIZE + 1; at < (y + 1) * LOOK_SIZE; at++) {
      const acrossA = EDGE[255 + a[at]! - a[at - 1]!]!;
      const acrossB = EDGE[255 + b[at]! - b[at - 1]!]!;
      const downA = EDGE[255 + a[at]! - a[at - LOOK_SIZE]!]!;
      const downB = EDGE[255 + b[at]! - b[at - LOOK_SIZE]!]!;
      shared += acrossA * acrossB + downA * downB;
      squaresA += acrossA * acrossA + downA * downA;
      squaresB += acrossB * acrossB + downB * downB;
    }
  }
  return shared / Math.sqrt(squaresA * squaresB);
}

/** About 0 for equal looks, and over 1 for unrelated ones. */
export function lookDistance(a: Look, b: Look): number {
  let colour = 0;
  for (let i = LUMA_BYTES; i < a.length; i++) colour += Math.abs(a[i]! - b[i]!);
  return 1 - edgeSimilarity(a, b) + colour / (a.length - LUMA_BYTES) / CHROMA_UNIT;
}
