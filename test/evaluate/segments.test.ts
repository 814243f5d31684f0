import { describe, expect, it } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { pairedTest, scoreSegments, unweightedRecall } from '../../src/evaluate/segments.js';

const segment = (label, recording, speaker = 'a') => ({
  label,
  recording: String(recording),
  speaker: String(speaker),
});

describe('segment scores', () => {
  it('gives the published UAR and WAR from the published recalls and counts', () => {
    const sizes = [161, 91, 403, 63];
    const recalls = [0.652, 0.659, 0.777, 0.794];
    const labels = sizes.flatMap((size, label) => indices(size).map(() => label));
    const predicted = sizes.flatMap((size, label) =>
      indices(size).map((i) => (i < Math.round(size * recalls[label]) ? label : (label + 1) % 4)),
    );
    const scores = scoreSegments(
      labels.map((label, i) => segment(label, i)),
      predicted,
      ['g', 'c', 'h', 'l'],
      1,
    );
    expect(scores.uar).toBeCloseTo(0.72, 2);
    expect(scores.war).toBeCloseTo(0.735, 3);
    expect(scores.confusion[3]).toEqual([13, 0, 0, 50]);
    expect(unweightedRecall(labels, predicted, 4)).toBe(scores.uar);
    // The binomial interval is ±1.96 √(0.735 · 0.265 / 718) = ±0.032.
    const [low, high] = scores.intervals.war;
    expect((high - low) / 2).toBeCloseTo(0.032, 2);
  });

  it('resamples speakers, else recordings, else segments', () => {
    const unit = (make) => scoreSegments(indices(4).map(make), [0, 0, 1, 1], ['x', 'y'], 1).resampling;
    expect(unit((i) => segment(0, i, i % 2))).toEqual({ unit: 'speaker', count: 2 });
    expect(unit((i) => segment(0, i % 3))).toEqual({ unit: 'recording', count: 3 });
    expect(unit(() => segment(0, 0))).toEqual({ unit: 'segment', count: 4 });
  });

  it('leaves an absent class out of UAR, and gives null for nothing', () => {
    expect(scoreSegments([segment(0, 0), segment(0, 1)], [0, 1], ['x', 'y'], 1)).toMatchObject({
      uar: 0.5,
      recalls: [0.5, null],
    });
    expect(scoreSegments([], [], ['x'], 1)).toMatchObject({ uar: null, war: null, intervals: { uar: null } });
  });
});

describe('the paired test', () => {
  const segments = indices(20).map((i) => segment(0, i));
  const wrongOn = (...wrong) => indices(20).map((i) => Number(wrong.includes(i)));

  it('equals the exact sign test where that applies', () => {
    // Eight wins and one loss: p = 2 · (1 + 9) / 2⁹.
    const test = pairedTest(segments, wrongOn(19), wrongOn(...indices(8)), ['x', 'y'], 1);
    expect(test.difference).toBeCloseTo(7 / 20);
    expect(test.p).toBeCloseTo(20 / 512, 2);
  });

  it('finds nothing between equal systems', () => {
    expect(pairedTest(segments, wrongOn(1), wrongOn(1), ['x', 'y'], 1)).toEqual({
      difference: 0,
      intervals: { difference: [0, 0] },
      p: 1,
    });
  });
});
