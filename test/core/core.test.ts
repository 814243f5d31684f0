import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../../src/core/collections.js';
import { createFrames, frameRange, joinFrames, sliceFrames } from '../../src/core/frames.js';
import { duration, overlap, subtract, union } from '../../src/core/interval.js';
import { Random } from '../../src/core/random.js';

const span = fc.tuple(fc.nat(50), fc.nat(20)).map(([start, length]) => ({ start, end: start + length }));

test('what the holes cover and what they leave add up to the whole', () => {
  fc.assert(
    fc.property(span, fc.array(span), (whole, holes) => {
      const covered = sum(union(holes).map((hole) => overlap(hole, whole)));
      expect(covered + sum(subtract(whole, holes).map(duration))).toBe(duration(whole));
    }),
    { seed: 1 },
  );
});

test('times that binary fractions miss still land on their frame', () => {
  expect(frameRange({ start: 1.15, end: 2.01 }, 100)).toEqual({ from: 115, to: 201 });
});

test('slices join to the frames that they were cut from', () => {
  const frames = { ...createFrames(['a', 'b'], 3, 25, 10), valid: Uint8Array.of(1, 0, 1) };
  frames.data.set([1, 2, 0, 0, 5, 6]);
  const parts = [sliceFrames(frames, { from: 0, to: 11 }), sliceFrames(frames, { from: 11, to: 99 })];
  expect(parts.map((part) => part.rows)).toEqual([1, 2]);
  expect(joinFrames(parts)).toEqual(frames);
});

test('normal numbers have the standard moments, and a fork ignores its parent’s position', () => {
  const random = new Random(1);
  const values = Array.from({ length: 100_000 }, () => random.normal());
  expect(sum(values) / values.length).toBeCloseTo(0, 1.7);
  expect(sum(values.map((value) => value ** 2)) / values.length).toBeCloseTo(1, 1.7);
  expect(random.fork('a').uniform()).toBe(new Random(1).fork('a').uniform());
});
