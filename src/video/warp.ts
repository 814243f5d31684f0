import type { Picture } from '../core/picture.js';
import type { Pose } from './pose.js';
import { referenceDepth } from './reference-face.js';
import { times, type Vector } from './vector.js';

/** A square of the reference face, centred on its midline, in eye distances. */
export interface FaceArea {
  readonly top: number;
  readonly side: number;
}

/** The places on the reference face of a square of `size` x `size` pixels. */
export interface FaceGrid {
  readonly size: number;
  /** The side of one pixel. */
  readonly step: number;
  /** x, y and depth of each pixel's centre. */
  readonly places: Float32Array;
}

/** Takes a place on the reference face to the picture: each coordinate is `origin` plus a dot product with the place. */
export interface FaceMap {
  readonly x: Vector;
  readonly y: Vector;
  readonly origin: Vector;
}

/** More samples a side than this no longer change a pixel's average visibly. */
const MOST_SAMPLES = 3;

export function faceGrid({ top, side }: FaceArea, size: number): FaceGrid {
  const step = side / size;
  const places = new Float32Array(3 * size * size);
  for (let pixel = 0; pixel < size * size; pixel++) {
    const x = ((pixel % size) + 0.5) * step - side / 2;
    const y = (Math.floor(pixel / size) + 0.5) * step + top;
    places.set([x, y, referenceDepth(x, y)], 3 * pixel);
  }
  return { size, step, places };
}

/** The map that turns the reference face's surface as the head is turned, so that the result looks at the camera. */
export function poseMap({ axes: [right, down, back], scale, origin }: Pose): FaceMap {
  return { x: times([right[0], down[0], back[0]], scale), y: times([right[1], down[1], back[1]], scale), origin };
}

/**
 * Resamples a plane of the picture (0: luma, 1 and 2: chroma) onto a grid. Where the face is larger than the grid, each
 * pixel averages several bilinear samples, lest skin and stubble alias into false gradients. Edges repeat outwards.
 */
export function warpPlane(picture: Picture, plane: 0 | 1 | 2, grid: FaceGrid, map: FaceMap): Uint8Array {
  const zoom = plane === 0 ? 1 : 0.5;
  const width = Math.ceil(picture.width * zoom);
  const height = Math.ceil(picture.height * zoom);
  const start = plane === 0 ? 0 : picture.width * picture.height + (plane - 1) * width * height;
  const [xx, xy, xz] = times(map.x, zoom);
  const [yx, yy, yz] = times(map.y, zoom);
  const samples = Math.max(1, Math.min(MOST_SAMPLES, Math.round(grid.step * Math.hypot(xy, yy))));
  const { places } = grid;
  const { planes } = picture;
  const sums = new Float32Array(grid.size * grid.size);
  for (let sample = 0; sample < samples * samples; sample++) {
    const across = (((sample % samples) + 0.5) / samples - 0.5) * grid.step;
    const down = ((Math.floor(sample / samples) + 0.5) / samples - 0.5) * grid.step;
    const x0 = map.origin[0] * zoom - 0.5 + xx * across + xy * down;
    const y0 = map.origin[1] * zoom - 0.5 + yx * across + yy * down;
    for (let pixel = 0; pixel < sums.length; pixel++) {
      const u = places[3 * pixel]!;
      const v = places[3 * pixel + 1]!;
      const w = places[3 * pixel + 2]!;
      sums[pixel]! += bilinear(
        planes,
        start,
        width,
        height,
        x0 + xx * u + xy * v + xz * w,
        y0 + yx * u + yy * v + yz * w,
      );
    }
  }
  const pixels = new Uint8Array(sums.length);
  for (let pixel = 0; pixel < sums.length; pixel++) pixels[pixel] = sums[pixel]! / (samples * samples) + 0.5;
  return pixels;
}

function bilinear(planes: Uint8Array, start: number, width: number, height: number, atX: number, atY: number): number {
  const x = Math.max(0, Math.min(atX, width - 1.001));
  const y = Math.max(0, Math.min(atY, height - 1.001));
  const column = x | 0;
  const row = y | 0;
  const at = start + row * width + column;
  const upper = planes[at]! + (x - column) * (planes[at + 1]! - planes[at]!);
  const lower = planes[at + width]! + (x - column) * (planes[at + width + 1]! - planes[at + width]!);
  return upper + (y - row) * (lower - upper);
}
