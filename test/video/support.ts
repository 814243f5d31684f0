import { createFrames, PICTURE_RATE } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { Canvas } from '../../src/pipeline/demo/canvas.js';
import { drawFace, randomLooks } from '../../src/pipeline/demo/face.js';
import { FaceDetector } from '../../src/video/detector.js';
import { FaceMesh } from '../../src/video/mesh.js';
import { keepPoints } from '../../src/video/points.js';
import { regionAround } from '../../src/video/region.js';

export const networks = { detector: new FaceDetector(), mesh: new FaceMesh() };

const plain = randomLooks(new Random(3));
export const ANN = { ...plain, skin: [238, 196, 172], hair: [150, 100, 50], hairLength: 1, shirt: [170, 40, 40] };
export const BEN = { ...plain, skin: [150, 100, 70], hair: [20, 20, 20], hairLength: 0, shirt: [40, 60, 170] };

export const AT_REST = { jaw: 0, spread: 0, smile: 0, brows: 0, eyesShut: 0, nod: 0, turn: 0, tilt: 0 };
export const talking = (frame) => ({ jaw: 0.4 + 0.4 * Math.sin(frame / 2.2) });

/** A picture of `faces`, each `{ looks, x, y, width, ...expression }`. */
export function draw(width, height, frame, faces) {
  const canvas = new Canvas(width, height, [170, 190, 200], frame);
  for (const { looks = ANN, x, y, width, ...expression } of faces)
    drawFace(canvas, looks, { ...AT_REST, ...expression }, { x, y, width });
  return canvas.picture;
}

/** The kept points of a picture's only face. */
export function pointsOf(picture) {
  const rough = networks.mesh.locate(picture, networks.detector.detect(picture)[0].region);
  return keepPoints(networks.mesh.locate(picture, regionAround(rough.points)).points);
}

/** Frames of pictures from rows; `undefined` is a frame without the face. */
export function framesOf(rows, columns = Array.from(rows.find(Boolean), (_, i) => `${i}`)) {
  const frames = createFrames(columns, rows.length, PICTURE_RATE);
  for (const [index, row] of rows.entries()) if (row) frames.data.set(row, index * columns.length);
  return { ...frames, valid: Uint8Array.from(rows, (row) => (row ? 1 : 0)) };
}

export const inner = (a, b) => Array.from(a).reduce((total, value, i) => total + value * b[i], 0);
