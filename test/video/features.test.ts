import { PCA } from 'ml-pca';
import { describe, expect, it } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { InputError } from '../../src/core/errors.js';
import { rowOf } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { appearBasisFrom, appearSchema, fitAppear, projectAppear } from '../../src/video/appear.js';
import { componentOf } from '../../src/video/basis.js';
import { appearPictures, shapeModes } from '../../src/video/figures.js';
import { patchCutter, patchSchema } from '../../src/video/patch.js';
import { LANDMARKS, landmarkFrames, offsetOf, POINT_COLUMNS } from '../../src/video/points.js';
import { headPose, poseAngles, poseFrames } from '../../src/video/pose.js';
import { randomizedPca } from '../../src/video/randomized-pca.js';
import { RIGID_POINTS } from '../../src/video/reference-face.js';
import { fitShape, projectShape, shapeSchema } from '../../src/video/shape.js';
import { largestDifference } from '../support/numbers.js';
import { draw, framesOf, inner, pointsOf } from './support.js';

const face = pointsOf(draw(200, 200, 0, [{ x: 100, y: 95, width: 90 }]));

/** Turns points about the vertical, then the horizontal, then the camera's axis; then scales and shifts them. */
function moved(points, { yaw = 0, pitch = 0, roll = 0, scale = 1, x = 0, y = 0 }) {
  const turn = (a, b, angle) => [a * Math.cos(angle) - b * Math.sin(angle), a * Math.sin(angle) + b * Math.cos(angle)];
  return Float32Array.from(
    indices(points.length / 3).flatMap((i) => {
      let [px, py, pz] = points.subarray(3 * i, 3 * i + 3);
      [py, pz] = turn(py, pz, pitch);
      [px, pz] = turn(px, pz, yaw);
      [px, py] = turn(px, py, roll);
      return [px * scale + x, py * scale + y, pz * scale];
    }),
  );
}

describe('head pose', () => {
  const reference = new Float32Array(POINT_COLUMNS.length);
  for (const { index, at } of RIGID_POINTS) reference.set(at, offsetOf(index));

  it('recovers the angles, size and place that a face was given', () => {
    const pose = headPose(moved(reference, { yaw: 0.9, pitch: -0.4, roll: 0.3, scale: 70, x: 300, y: 120 }));
    expect(largestDifference(poseAngles(pose), [0.9, -0.4, 0.3])).toBeLessThan(1e-4);
    expect(largestDifference([pose.scale, ...pose.origin], [70, 300, 120, 0])).toBeLessThan(1e-3);
  });

  it('gives a nod as a change of pitch, and no change across a lost frame', () => {
    const at = (pitch, x) => moved(reference, { pitch, scale: 50, x });
    const pose = poseFrames(framesOf([at(0, 0), at(0.1, 5), undefined, at(0.5, 90)]));
    expect(largestDifference(rowOf(pose, 1), [0, 0.1, 0, 0, 0.1, 0, 0.1, 0, 0])).toBeLessThan(1e-4);
    expect(largestDifference(rowOf(pose, 3), [0, 0.5, 0, 0, 0, 0, 0, 0, 0])).toBeLessThan(1e-4);
    expect([...pose.valid]).toEqual([1, 1, 0, 1]);
  });
});

describe('Shape', () => {
  const random = new Random('shape');
  const rows = indices(200).map(() => face.map((value, i) => value + 1000 + random.normal() * (1 + (i % 17))));
  const paper = shapeSchema.parse({});

  it('equals components 5 to 10 of a PCA of all the frames at once, and passes over lost frames', async () => {
    const basis = await fitShape([framesOf([...rows.slice(0, 70), undefined]), framesOf(rows.slice(70))], paper);
    const table = rows.map((row) => Object.values(LANDMARKS).flatMap((i) => [row[offsetOf(i)], row[offsetOf(i) + 1]]));
    const exact = new PCA(table);
    const expected = exact.predict(table).getRow(0).slice(4, 10);
    const shape = projectShape(basis, framesOf([rows[0], undefined]), paper);
    expect(largestDifference(rowOf(shape, 0).map(Math.abs), expected.map(Math.abs))).toBeLessThan(1e-3);
    expect(largestDifference(basis.shares.data, exact.getExplainedVariance().slice(4, 10))).toBeLessThan(1e-6);
    expect([...rowOf(shape, 1)]).toEqual([0, 0, 0, 0, 0, 0]);
    expect([...rowOf(landmarkFrames(framesOf(rows)), 0)]).toEqual(table[0]);
    expect(shapeModes(basis, paper)[0].plus.flat().length).toBeGreaterThanOrEqual(20);
  });

  it('is the same at any turn, place and size when aligned in 3-D', async () => {
    const options = shapeSchema.parse({ align: '3d', points: 'lips', first: 1 });
    const basis = await fitShape([framesOf(rows)], options);
    const elsewhere = moved(rows[0], { yaw: -0.7, pitch: 0.3, roll: 0.5, scale: 0.3, x: 900, y: -40 });
    const shape = projectShape(basis, framesOf([rows[0], elsewhere, rows[1]]), options);
    expect(largestDifference(rowOf(shape, 0), rowOf(shape, 1))).toBeLessThan(1e-4);
    expect(largestDifference(rowOf(shape, 0), rowOf(shape, 2))).toBeGreaterThan(0.05);
  });

  it('refuses data without a face, and more components than coordinates', async () => {
    await expect(fitShape([framesOf([undefined], ['x'])], paper)).rejects.toThrow(/shows no face/);
    expect(shapeSchema.safeParse({ first: 36 }).success).toBe(false);
  });
});

describe('the randomized PCA', () => {
  const fit = (table, count) => {
    const block = (rows) => ({ rows: rows.length, columns: rows[0].length, data: Float32Array.from(rows.flat()) });
    const blocks = () => [block(table.slice(0, 3)), block(table.slice(3))];
    return randomizedPca(blocks, table[0].length, count, new Random(1));
  };

  it('finds the components of an exact one', async () => {
    const random = new Random('pca');
    const mixing = indices(60).map(() => indices(120).map(() => random.normal()));
    const table = indices(300).map(() => {
      const causes = mixing.map((_, k) => random.normal() / (k + 1));
      return indices(120).map((i) => 5 + causes.reduce((total, cause, k) => total + cause * mixing[k][i], 0));
    });
    const basis = await fit(table, 10);
    const exact = new PCA(table);
    for (const k of indices(10)) {
      expect(Math.abs(inner(componentOf(basis, k), exact.getLoadings().getRow(k)))).toBeCloseTo(1, 4);
      expect(basis.shares.data[k]).toBeCloseTo(exact.getExplainedVariance()[k], 5);
    }
  });

  it('stays finite when the data has fewer dimensions than are asked for', async () => {
    const basis = await fit(
      indices(6).map((row) => indices(40).map((i) => (row % 2) * i)),
      5,
    );
    expect(basis.components.data.every(Number.isFinite)).toBe(true);
    expect(largestDifference(basis.shares.data, [1, 0, 0, 0, 0])).toBeLessThan(1e-4);
  });
});

describe('patches', () => {
  /** Pictures whose grey level is a pixel's own x or y, so that a patch shows where it was taken from. */
  const ramps = [0, 1].map((axis) => ({
    width: 256,
    height: 256,
    planes: new Uint8Array(1.5 * 256 * 256).map((_, i) => (axis ? i >> 8 : i & 255)),
  }));

  it("put the eye corners and nose tip at the reference face's places", () => {
    const place = (x, y) => [60 + 2 * x + 0.5 * y, 50 - 0.3 * x + 2.2 * y];
    const points = new Float32Array(face.length);
    const anchors = { 33: [15.2, 14], 133: [25.6, 14.5], 362: [38.7, 14.5], 263: [48.8, 14], 1: [33.2, 30.9] };
    for (const [index, at] of Object.entries(anchors)) points.set(place(...at), offsetOf(Number(index)));
    for (const [axis, ramp] of ramps.entries()) {
      const expected = indices(4096).map((i) => place((i % 64) + 0.5, (i >> 6) + 0.5)[axis] - 0.5);
      expect(largestDifference(patchCutter(patchSchema.parse({}))(ramp, points), expected)).toBeLessThan(0.51);
    }
  });

  it('keep the mouth of a turned head in the middle with the mesh warp, which the affine one does not', () => {
    const turned = moved(moved(face, { x: -100, y: -95 }), { yaw: 0.6, x: 128, y: 100 });
    const lipX = turned[offsetOf(LANDMARKS.mouth_bottom)];
    const miss = (warp) => {
      const patch = patchCutter(patchSchema.parse({ area: 'mouth', warp }))(ramps[0], turned);
      return Math.abs(patch[36 * 64 + 32] + 0.5 - lipX);
    };
    expect(miss('mesh')).toBeLessThan(3);
    expect(miss('affine')).toBeGreaterThan(6);
  });
});

describe('Appear', () => {
  const options = appearSchema.parse({ patch: { size: 8 }, count: 2 });
  const slope = (angle, gain = 10) =>
    Float32Array.from(indices(64), (i) => 128 + gain * (Math.cos(angle) * (i % 8) + Math.sin(angle) * (i >> 3)));
  const four = framesOf([0, 1, 2, 3, 0, 2].map((quarter) => slope((quarter * Math.PI) / 2).map(Math.round)));

  it('embeds each gradient as its cosine and sine, whatever the contrast', async () => {
    const basis = await fitAppear([four], options, new Random(1));
    const appear = projectAppear(basis, framesOf([slope(0.5), undefined, slope(0.5, 3)]), options);
    const expected = [8 * Math.cos(0.5), 8 * Math.sin(0.5)];
    expect(largestDifference(appear.data, [...expected, 0, 0, ...expected])).toBeLessThan(1e-3);
    expect(appearPictures(basis, options)[0].grey.every((grey) => grey >= 254)).toBe(true);
    expect(() => appearBasisFrom(basis, { ...options, count: 3 })).toThrow(InputError);
  });

  it('takes exposure out of intensities', async () => {
    const grey = { ...options, values: 'intensities' } as const;
    const basis = await fitAppear([four], grey, new Random(1));
    const appear = projectAppear(basis, framesOf([slope(0), slope(0, 4).map((level) => level - 60)]), grey);
    expect(largestDifference(appear.data.map(Math.abs), [8, 0, 8, 0])).toBeLessThan(1e-3);
  });

  it('samples the whole of a long stream evenly, and repeatably', async () => {
    const stream = [0, Math.PI].map((angle) => framesOf(indices(2000).map(() => slope(angle).map(Math.round))));
    const fit = () => fitAppear(stream, { ...options, sample: 400 }, new Random(2));
    const basis = await fit();
    expect(Math.abs(basis.mean.data[0])).toBeLessThan(0.15);
    expect(await fit()).toEqual(basis);
  });
});
