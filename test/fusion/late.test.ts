import { describe, expect, it } from 'vitest';
import { posteriors, predictLogits } from '../../src/classify/network/predict.js';
import { networkSchema } from '../../src/classify/network/spec.js';
import { checkNetwork, createNetwork, joinTowers, remapClasses } from '../../src/classify/network/weights.js';
import { Random } from '../../src/core/random.js';
import { heldOutOf, weighStreams } from '../../src/fusion/weigh.js';
import { largestDifference } from '../support/numbers.js';

describe.each([{}, { smoothing: [2] }])('networks joined as towers, with %j', (more) => {
  const spec = networkSchema.parse({
    layers: [3],
    bidirectional: true,
    convolutions: [{ channels: 4, stride: 2 }],
    ...more,
  });
  const [voice, face] = [3, 2].map((inputs) => createNetwork(spec, inputs, 3, new Random(inputs)));
  const joined = joinTowers([
    { network: voice, weight: 0.5, gated: false },
    { network: face, weight: 2, gated: true },
  ]);
  const random = new Random('frames');
  const present = [1, 1, 0, 0, 0, 1, 1];
  const rows = present.map((flag) => [random.normal(), random.normal(), random.normal(), flag * random.normal(), flag]);
  const logits = (network, from = 0) =>
    predictLogits(network, [
      { rows: rows.length, input: Float32Array.from(rows.flatMap((row) => row.slice(from, from + network.inputs))) },
    ])[0];

  it('add their weighted logits, and the face says nothing where it is absent', () => {
    const seen = logits(face, 3);
    const expected = logits(voice).map((heard, at) => 0.5 * heard + 2 * present[Math.floor(at / 3)] * seen[at]);
    checkNetwork(joined);
    expect(largestDifference(logits(joined), expected)).toBeLessThan(1e-6);
  });

  it('keep their logits when the classes change places', () => {
    const before = logits(joined);
    const swapped = before.map((_, at) => before[at - (at % 3) + [0, 2, 1][at % 3]]);
    expect(largestDifference(logits(remapClasses(joined, [0, 2, 1], random)), swapped)).toBeLessThan(1e-6);
  });
});

describe('the weights of streams', () => {
  const softmax = (logits) => posteriors({ spec: { output: 'softmax' }, classes: 2 }, logits);
  /** A measurement of ±`signal` in unit noise has the log likelihood ratio 2 x signal x value. */
  const stream = (seed, signal, claimed = signal, count = 4000) => {
    const random = new Random(seed);
    const targets = Int16Array.from({ length: count }, (_, row) => row % 2);
    const ratios = Array.from(targets, (target) => 2 * claimed * (signal * (2 * target - 1) + random.normal()));
    return { logits: Float32Array.from(ratios.flatMap((ratio) => [0, ratio])), targets, sequences: count };
  };
  const weigh = (...streams) =>
    weighStreams(
      streams,
      streams.map(() => 1),
      softmax,
      [1, 1],
    );

  it('are those of Bayes: 1 for an honest stream, a half for one that claims double, 0 for noise', () => {
    expect(weigh(stream(1, 1), stream(2, 0.8, 1.6), stream(3, 0, 1))).toEqual([1, 0.5, 0]);
  });

  it('count the same evidence once', () => {
    const [, first, second] = weigh(stream(1, 1), stream(2, 1), stream(2, 1));
    expect(first + second).toBeCloseTo(1);
  });

  it('never switch the first stream off', () => {
    expect(weigh(stream(1, 0, 1), stream(2, 1))[0]).toBe(0.2);
  });

  it('stay near the expected ones when many frames are from few sequences', () => {
    const few = [stream(1, 1), stream(2, 0, 0.5)].map((each) => ({ ...each, sequences: 4 }));
    expect(weigh(...few)[1]).toBeGreaterThanOrEqual(0.7);
  });

  it('are fitted to an even, bounded sample of the scored frames', () => {
    const targets = Int16Array.from({ length: 90_000 }, (_, row) => (row < 30_000 ? -1 : Number(row >= 60_000)));
    const held = heldOutOf([{ targets, input: Float32Array.from(targets, (target) => 7 * target) }]);
    expect([...held.targets]).toEqual([...Array(10_000).fill(0), ...Array(10_000).fill(1)]);
    expect([...held.logits]).toEqual(Array.from(held.targets, (target) => 7 * target));
  });
});
