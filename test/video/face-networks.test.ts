import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { mediaPipeModel } from '../../scripts/build/face-weights.js';
import { sum } from '../../src/core/collections.js';
import { InputError } from '../../src/core/errors.js';
import { Random } from '../../src/core/random.js';
import { readPictures } from '../../src/media/pictures.js';
import { Canvas } from '../../src/pipeline/demo/canvas.js';
import { drawFace, randomLooks } from '../../src/pipeline/demo/face.js';
import { FaceDetector } from '../../src/video/detector.js';
import { FaceMesh } from '../../src/video/mesh.js';
import { MESH_POINTS, regionAround } from '../../src/video/region.js';
import { hasShared, scratchFolder, shared } from '../support/files.js';
import { tinyMesh } from '../support/tflite.js';
import { AT_REST } from './support.js';

const detector = new FaceDetector();
const mesh = new FaceMesh();
const looks = randomLooks(new Random(3));

function scene(width, height, seats, expression = {}) {
  const canvas = new Canvas(width, height, [170, 190, 200]);
  for (const seat of seats) drawFace(canvas, looks, { ...AT_REST, ...expression }, seat);
  return canvas.picture;
}

const settle = (picture, region) => mesh.locate(picture, regionAround(mesh.locate(picture, region).points));

describe('the detector', () => {
  it('finds each face once, where it is', () => {
    const seats = [
      { x: 130, y: 110, width: 90 },
      { x: 480, y: 230, width: 60 },
    ];
    const found = detector.detect(scene(640, 360, seats)).toSorted((a, b) => a.region.x - b.region.x);
    expect(found).toHaveLength(2);
    for (const [index, { x, y, width }] of seats.entries()) {
      const { region } = found[index];
      expect(Math.hypot(region.x - x, region.y - y)).toBeLessThan(0.2 * width);
      expect(region.size / width).toBeGreaterThan(1.3);
      expect(region.size / width).toBeLessThan(1.9);
    }
  });

  it('looks only within a rectangle, and answers in picture pixels', () => {
    const picture = scene(
      640,
      480,
      [100, 380].map((y) => ({ x: 500, y, width: 50 })),
    );
    const found = detector.detect(picture, { x: 200, y: 300, width: 440, height: 160 });
    expect(found).toHaveLength(1);
    expect(Math.hypot(found[0].region.x - 500, found[0].region.y - 380)).toBeLessThan(10);
  });

  it('finds nothing in an empty room, and neither does the mesh', () => {
    const picture = scene(320, 240, []);
    expect(detector.detect(picture)).toEqual([]);
    expect(mesh.locate(picture, { x: 160, y: 120, size: 150, angle: 0 }).presence).toBeLessThan(0.5);
  });
});

describe('the mesh', () => {
  it.each([
    [70, 0],
    [160, 0.5],
    [560, -0.3],
  ])('finds the eye and mouth corners of a face %i pixels wide, tilted by %f', (width, tilt) => {
    const seat = { x: 1.3 * width, y: 1.1 * width, width };
    const picture = scene(3 * width, 2.4 * width, [seat], { tilt });
    const [{ region }] = detector.detect(picture);
    const { points, presence } = settle(picture, region);
    expect(presence).toBeGreaterThan(0.9);
    expect(Math.abs(region.angle - tilt)).toBeLessThan(0.2);
    const eye = looks.eyeSpacing + 0.21;
    const drawn = {
      33: [-eye, -0.22],
      263: [eye, -0.22],
      61: [-looks.mouthWidth, 0.68],
      291: [looks.mouthWidth, 0.68],
    };
    const errors = Object.entries(drawn).map(([index, [across, down]]) => {
      const x = seat.x + (width / 2) * (across * Math.cos(tilt) - down * Math.sin(tilt));
      const y = seat.y + (width / 2) * (across * Math.sin(tilt) + down * Math.cos(tilt));
      return Math.hypot(points[3 * index] - x, points[3 * index + 1] - y) / (eye * width);
    });
    expect(sum(errors) / errors.length).toBeLessThan(0.05);
  });

  it.skipIf(!hasShared)('locates two real faces', async () => {
    expect.assertions(3);
    for await (const picture of readPictures(shared('data/faces/obama-biden-two-faces.mp4'))) {
      const found = detector.detect(picture);
      expect(found).toHaveLength(2);
      for (const { region } of found) expect(settle(picture, region).presence).toBeGreaterThan(0.99);
      break;
    }
  });
});

it('regionAround boxes the points with the eyes level', () => {
  // A face on its side: the eyes run down the picture, and the box is x 80 to 120 by y 40 to 60.
  const points = new Float32Array(3 * MESH_POINTS).map((_, i) => [90, 45, 0][i % 3]);
  for (const [index, point] of [
    [33, [110, 40]],
    [263, [110, 60]],
    [10, [120, 50]],
    [152, [80, 50]],
  ])
    points.set(point, 3 * index);
  const close = (value) => expect.closeTo(value, 6);
  expect(regionAround(points)).toEqual({ x: close(100), y: close(50), size: close(60), angle: close(Math.PI / 2) });
});

describe('a face model of the user', () => {
  const folder = scratchFolder();
  const saved = (name, bytes) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
  const picture = scene(200, 200, [{ x: 100, y: 100, width: 80 }]);
  const region = { x: 100, y: 105, size: 130, angle: 0 };
  const task = zipSync({ 'face_landmarks_detector.tflite': mediaPipeModel('mesh') }, { level: 0 });

  it('may be a task or a bare model', () => {
    for (const path of [saved('a.task', task), saved('a.tflite', mediaPipeModel('mesh'))]) {
      expect(new FaceMesh(path).locate(picture, region)).toEqual(mesh.locate(picture, region));
    }
  });

  it('may have iris points, which are dropped', () => {
    expect(new FaceMesh(saved('iris.tflite', tinyMesh())).locate(picture, region).points).toHaveLength(3 * MESH_POINTS);
  });

  it.each([
    ['empty', '', /neither/],
    ['page', '<!doctype html><title>Not found</title>', /neither/],
    ['cut.task', task.subarray(0, 5000), /neither/],
    ['cut.tflite', mediaPipeModel('mesh').subarray(0, 600_000), /damaged or cut short/],
    ['hands.task', zipSync({ 'hand_detector.tflite': tinyMesh() }), /holds no face_landmarks_detector/],
    ['detector.tflite', mediaPipeModel('detector'), /468 or 478 points/],
  ])('is refused by name and cause: %s', (name, bytes, cause) => {
    const open = () => new FaceMesh(saved(name, bytes));
    expect(open).toThrow(InputError);
    expect(open).toThrow(new RegExp(`${name}: .*${cause.source}`));
  });

  it('opens or gives an InputError, however its archive is damaged', () => {
    const original = zipSync({ 'face_landmarks_detector.tflite': tinyMesh() });
    const random = new Random('task');
    let refused = 0;
    for (let trial = 0; trial < 150; trial++) {
      const damaged = original.slice();
      // The headers are at both ends.
      damaged[(random.integer(200) - 100 + damaged.length) % damaged.length] = random.integer(256);
      try {
        new FaceMesh(saved('damaged.task', damaged));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(30);
  });

  it('is refused when missing, a folder or huge', () => {
    expect(() => new FaceMesh(join(folder, 'absent'))).toThrow(/absent: no such file/);
    expect(() => new FaceMesh(folder)).toThrow(/not a file/);
    truncateSync(saved('huge', ''), 2 ** 27);
    expect(() => new FaceMesh(join(folder, 'huge'))).toThrow(/larger than 64 MiB/);
  });
});
