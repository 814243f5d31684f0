import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/core/random.js';
import { multiply } from '../../src/kernels/matrix.js';

const random = new Random('matrix');

/** Small whole numbers, whose products are exact. */
function matrix(rows, columns, transposed = false) {
  const data = Float32Array.from({ length: rows * columns }, () => random.integer(9) - 4);
  const at = (row, column) => data[transposed ? column * rows + row : row * columns + column];
  return transposed ? { rows: columns, columns: rows, data, at } : { rows, columns, data, at };
}

function check(rows, depth, columns, transposeB) {
  const [a, b, addTo] = [matrix(rows, depth), matrix(depth, columns, transposeB), matrix(rows, columns)];
  const expected = addTo.data.map((sum, index) => {
    for (let k = 0; k < depth; k++) sum += a.at(Math.floor(index / columns), k) * b.at(k, index % columns);
    return sum;
  });
  const { data } = multiply(a, b, { transposeB, addTo });
  expect(data.findIndex((value, index) => value !== expected[index])).toBe(-1);
}

describe('multiply', () => {
  it('equals the definition at any small size, empty ones too', () => {
    const size = fc.integer({ min: 0, max: 45 });
    fc.assert(fc.property(size, size, size, fc.boolean(), check), { seed: 1, numRuns: 150 });
  });

  it.each([
    [1030, 9, 21],
    [7, 1100, 19],
    [6, 11, 1027],
  ])('equals it across blocks at %i x %i x %i', (rows, depth, columns) => {
    for (const transposeB of [false, true]) check(rows, depth, columns, transposeB);
  });

  it('refuses shapes that do not fit', () => {
    expect(() => multiply(matrix(2, 3), matrix(4, 2))).toThrow('2 x 3 times 4 x 2');
  });
});
