import { expect, test } from 'vitest';
import { alignToAudio, cover } from '../../src/fusion/align.js';
import { concatenate, presenceOf } from '../../src/fusion/concatenate.js';
import { functionals } from '../../src/fusion/functionals.js';
import { withMotion } from '../../src/fusion/motion.js';
import { fitMoments, normalise } from '../../src/fusion/normalise.js';

/** One column; `null` is an invalid row. */
const contour = (values, rate = 100) => ({
  rate,
  first: 0,
  rows: values.length,
  columns: ['x'],
  data: Float32Array.from(values, (value) => value ?? 0),
  valid: Uint8Array.from(values, (value) => Number(value !== null)),
});

test('a picture is held for four frames, and a lost face is not', () => {
  const held = alignToAudio(contour([1, null, 3], 25), { from: 2, to: 14 }, 'hold');
  expect([...held.data]).toEqual([1, 1, 0, 0, 0, 0, 3, 3, 3, 3, 0, 0]);
  expect([...held.valid]).toEqual([1, 1, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0]);
});

test('interpolation follows a ramp between the middles of pictures and stops at a gap', () => {
  const { data } = alignToAudio(contour([0, 8, null], 25), { from: 0, to: 8 }, 'interpolate');
  expect([...data]).toEqual([0, 0, 1, 3, 5, 7, 8, 8]);
});

test('frames outside a recording are invalid', () => {
  const covered = cover(contour([5, 6]), { from: -1, to: 3 });
  expect([...concatenate([covered, presenceOf(covered, 'there')]).data]).toEqual([0, 0, 5, 1, 6, 1, 0, 0]);
});

test('motion never differences across a gap', () => {
  expect([...withMotion(contour([1, 2, 5, null, 9])).data]).toEqual([1, 1, 2, 2, 5, 3, 0, 0, 9, 0]);
});

test('z-scores come from the valid rows, even far from zero', () => {
  const frames = contour([100_001, null, 100_003]);
  expect([...normalise(frames, fitMoments([frames], 1)).data]).toEqual([-1, 0, 1]);
});

test('a column that was constant in training stays zero on other data', () => {
  expect([...normalise(contour([7]), fitMoments([contour([2, 2])], 1)).data]).toEqual([0]);
});

test('functionals equal the closed forms of a Bernoulli variable with p = 1/4', () => {
  const [p, q] = [1 / 4, 3 / 4];
  const expected = [1, 0, 1, p, Math.sqrt(p * q), (q - p) / Math.sqrt(p * q), (1 - 3 * p * q) / (p * q)];
  expect([...functionals(contour([0, null, 1, 0, 0])).data]).toEqual(expected.map((value) => expect.closeTo(value, 6)));
});

test('functionals of a flat or missing contour are finite', () => {
  expect([...functionals(contour([2, 2])).data]).toEqual([2, 2, 0, 2, 0, 0, 0]);
  expect([...functionals(contour([null])).valid]).toEqual([0]);
});
