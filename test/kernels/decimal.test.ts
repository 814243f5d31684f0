import { expect, test } from 'vitest';
import { Random } from '../../src/core/random.js';
import { decimalLines } from '../../src/kernels/decimal.js';

const text = (times, values, labels) =>
  Buffer.from(decimalLines(Float64Array.from(times), Float32Array.from(values), labels)).toString();
const cellsOf = (values) => text([0], values).trim().split(',').slice(1);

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

test('a line holds its time, its label and its values', () => {
  expect(text([99999.96, 1e5], [1, 2.5, 0, 3], ['Zoé', ''])).toBe('99999.96,Zoé,1,2.5\n100000.00,,0,3\n');
  expect(text([0, 1.15], [1, 2])).toBe('0.00,1\n1.15,2\n');
  expect(text([], [])).toBe('');
});
