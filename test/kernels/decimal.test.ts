import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { frameLines } from '../../src/kernels/decimal.js';

const text = (frames, options) => Buffer.from(frameLines(frames, options)).toString();
const cellsOf = (values) =>
  text({ rate: 100, first: 0, rows: 1, columns: Array(values.length).fill('x'), data: Float32Array.from(values) })
    .trim()
    .split(',')
    .slice(1);

test('numbers are short and plain', () => {
  const values = [
    0, -0, 1, -100, 0.1, 31.25, 1234567, 12345678, 1e-4, -0.00012345678, 1.5e-5, 0.99999997, 0.01, 3e38, 1e-45,
  ];
  expect(cellsOf(values).join(' ')).toBe(
    '0 0 1 -100 0.1 31.25 1234567 1.234568e7 0.0001 -0.0001234568 1.5e-5 0.9999999 0.01 3e38 1.401298e-45',
  );
});

test('any float reads back as JavaScript rounds it to seven digits, ties apart', () => {
  const random = new Random('floats');
  const anyBits = new Float32Array(Uint32Array.from({ length: 50_000 }, () => random.integer(2 ** 32)).buffer);
  const nearPowers = Array.from({ length: 83 }, (_, i) => [1 - 1e-7, 1, 1 + 1e-7].map((near) => near * 10 ** (i - 44)));
  const twos = Array.from({ length: 277 }, (_, i) => 2 ** (i - 149));
  const values = [...anyBits.filter(Number.isFinite), ...nearPowers.flat().map(Math.fround), ...twos];
  const isTie = (value) => /50{7}e/.test(value.toExponential(14));
  const cells = cellsOf(values);
  expect(values.filter((value, i) => Number(cells[i]) !== Number(value.toPrecision(7)) && !isTie(value))).toEqual([]);
});

test('a line holds its time, the given text and a gap for each invalid value', () => {
  const frames = {
    rate: 25,
    first: 2_499_999,
    rows: 2,
    columns: ['a', 'b'],
    data: Float32Array.of(1, 2.5, 0, 0),
    valid: Uint8Array.of(1, 0),
  };
  expect(text(frames, { before: 'é.mp4,', after: ',P1', missing: '?' })).toBe(
    'é.mp4,99999.96,P1,1,2.5\né.mp4,100000.00,P1,?,?\n',
  );
  expect(text({ ...frames, rate: 100, first: 6 })).toBe('0.06,1,2.5\n0.07,,\n');
  expect(text({ ...frames, rows: 0 })).toBe('');
});
