import { expect, it } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { duration, overlap } from '../../src/core/interval.js';
import { Random } from '../../src/core/random.js';
import { drawsGarbage, segmentsOf, withDrawnGarbage } from '../../src/corpus/segments.js';
import { frameTargets } from '../../src/corpus/targets.js';
import { corpusFrom } from './support.js';

const recordings = (spans) => corpusFrom(spans.map(([start, end, label]) => ({ start, end, label }))).recordings;

it('paints events over garbage, short events over long ones, and ignore over all', () => {
  // frame     0123456789012
  // garbage   ------
  // laughter    --------
  // filler        --
  // ignore             --
  // cough                --
  const [recording] = recordings([
    [0, 0.06, 'garbage'],
    [0.02, 0.1, 'laughter'],
    [0.04, 0.06, 'filler'],
    [0.09, 0.11, 'ignore'],
    [0.11, 0.13, 'cough'],
  ]);
  const classes = ['garbage', 'filler', 'laughter'];
  const expected = [0, 0, 2, 2, 1, 1, 2, 2, 2, -1, -1, 0, 0];
  expect([...frameTargets(recording!, classes, { from: 0, to: 13 })]).toEqual(expected);
  expect([...frameTargets(recording!, classes, { from: 5, to: 8 })]).toEqual(expected.slice(5, 8));
});

it('keeps a segment of exactly the shortest length, and counts what it leaves out', () => {
  const found = segmentsOf(
    recordings([
      [1.1, 1.22, 'a'],
      [2, 2.11, 'a'],
      [3, 4, 'a'],
      [3.2, 5.2, 'ignore'],
      [5, 6, 'b'],
    ]),
    0.12,
  );
  expect([found.segments.map(({ start }) => start), found.tooShort, found.ignored]).toEqual([[1.1, 5], 1, 1]);
});

it.each([
  [['laughter', 'filler', 'breath'], true],
  [['laughter', 'garbage'], false],
  [['laughter', 'speech'], false],
  [['laugh', 'non-laugh'], false],
  [['one', 'two'], false],
])('draws garbage for %j: %s', (labels, expected) =>
  expect(drawsGarbage(recordings(labels.map((label) => [0, 1, label])), 'auto')).toBe(expected),
);

it("draws garbage from speech alone, at the events' lengths", async () => {
  // Every ten seconds: a laugh, a filler, speech from 3 to 6, and silence. The first half is not coded.
  const events = indices(10).flatMap((index) => [
    [100 + 10 * index, 101 + 10 * index, 'laughter'],
    [102 + 10 * index, 102.25 + 10 * index, 'filler'],
  ]);
  const part = recordings([[0, 100, 'ignore'], ...events]);
  const levels = Float32Array.from(indices(20_000), (frame) =>
    frame % 1000 < 100 || (frame % 1000 >= 300 && frame % 1000 < 600) ? -20 : -60,
  );
  const [extended] = await withDrawnGarbage(part, async () => levels, new Random(1));
  const drawn = extended!.labels.filter((row) => row.label === 'garbage');
  expect(drawn).toHaveLength(10);
  expect(new Set(drawn.map((row) => duration(row).toFixed(2)))).toEqual(new Set(['1.00', '0.25']));
  for (const row of drawn) {
    const block = 10 * Math.floor(row.start / 10);
    expect(overlap(row, { start: block + 3, end: block + 6 })).toBeGreaterThan(0.69 * duration(row));
    expect(extended!.labels.filter((other) => overlap(other, row) > 0)).toEqual([row]);
  }
  expect(await withDrawnGarbage(part, async () => levels.map(() => -100), new Random(1))).toEqual(part);
});
