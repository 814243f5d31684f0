import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createEventDecoder, decodeEvents, logOdds } from '../../src/classify/decoding/decoder.js';
import { DECISION_DELAY } from '../../src/classify/decoding/viterbi.js';
import { indices, sum } from '../../src/core/collections.js';
import { createFrames, frameRange, sliceFrames } from '../../src/core/frames.js';
import { duration } from '../../src/core/interval.js';

const CLASSES = ['garbage', 'laughter', 'filler'];

/** Posteriors from runs of [frames, laughter, filler]. */
function posteriors(...runs) {
  const rows = runs.flatMap(([length, laughter, filler = 0]) => indices(length).map(() => [0, laughter, filler]));
  return { ...createFrames(CLASSES, rows.length), data: Float32Array.from(rows.flat()) };
}

const decoder = (minFrames, penalty, threshold = 0.5) => ({
  classes: [0, 1].map(() => ({ threshold, minFrames, penalty })),
});
const brief = (events) => events.map(({ label, start, end }) => [label, start, end]);

const posterior = fc.integer({ min: 1, max: 99 }).map((percent) => percent / 100);
const runs = (longest, count) =>
  fc.array(fc.tuple(fc.integer({ min: 1, max: longest }), posterior, posterior), { maxLength: count, size: 'max' });
const decoders = (longest) =>
  fc.record({
    classes: fc.array(
      fc.record({ threshold: posterior, minFrames: fc.integer({ min: 1, max: longest }), penalty: fc.nat(8) }),
      { minLength: 2, maxLength: 2 },
    ),
  });

describe('event decoding', () => {
  it('keeps times exact, bridges a dip and drops a blip', () => {
    const frames = posteriors([50, 0.1], [20, 0.9], [2, 0.3], [20, 0.9], [50, 0.1], [3, 0.1, 0.9], [55, 0.1]);
    const events = decodeEvents(decoder(10, 2), { ...frames, first: 100 });
    expect(brief(events)).toEqual([['laughter', 1.5, 1.92]]);
    expect(events[0].score).toBeCloseTo((40 * 0.9 + 2 * 0.3) / 42);
  });

  it('finds events that touch each other and both ends', () => {
    expect(brief(decodeEvents(decoder(30, 2), posteriors([40, 0.9], [35, 0.05, 0.9])))).toEqual([
      ['laughter', 0, 0.4],
      ['filler', 0.4, 0.75],
    ]);
    expect(decodeEvents(decoder(30, 2), posteriors())).toEqual([]);
  });

  it('lets the largest output above the threshold win, without durations or penalty', () => {
    const frames = posteriors([1, 0.7, 0.65], [2, 0.7, 0.8], [1, 0.55, 0.5], [40, 0.61]);
    expect(brief(decodeEvents(decoder(1, 0, 0.6), frames))).toEqual([
      ['laughter', 0, 0.01],
      ['filler', 0.01, 0.03],
      ['laughter', 0.04, 0.44],
    ]);
  });

  it('finds the best of all paths', () => {
    const check = (parts, { classes }) => {
      const frames = posteriors(...parts);
      const gain = (rule, { from, to }) =>
        sum(indices(to - from).map((i) => logOdds(frames.data[3 * (from + i) + 1 + rule]))) -
        (to - from) * logOdds(classes[rule].threshold) -
        classes[rule].penalty;
      const best = [0];
      for (let to = 1; to <= frames.rows; to++) {
        const ending = classes.flatMap(({ minFrames }, rule) =>
          indices(Math.max(0, to - minFrames + 1)).map((from) => best[from] + gain(rule, { from, to })),
        );
        best.push(Math.max(best[to - 1], ...ending));
      }
      const events = decodeEvents({ classes }, frames);
      const found = sum(events.map((event) => gain(CLASSES.indexOf(event.label) - 1, frameRange(event, 100))));
      expect(found).toBeCloseTo(best.at(-1), 2);
    };
    fc.assert(fc.property(runs(2, 7), decoders(4), check), { seed: 1, numRuns: 300 });
  });

  it('gives the same events in any blocks, apart, long enough and on time', () => {
    const check = (parts, rules, size) => {
      const frames = posteriors(...parts);
      const stage = createEventDecoder(rules);
      const events = [];
      for (let from = 0; from < frames.rows; from += size) {
        for (const event of stage.push(sliceFrames(frames, { from, to: from + size }))) {
          expect(frameRange(event, 100).to + DECISION_DELAY).toBeGreaterThan(from);
          events.push(event);
        }
      }
      for (const event of stage.flush()) {
        expect(frameRange(event, 100).to + DECISION_DELAY).toBeGreaterThan(frames.rows);
        events.push(event);
      }
      expect(events).toEqual(decodeEvents(rules, frames));
      for (const [i, event] of events.entries()) {
        expect(event.start).toBeGreaterThanOrEqual(events[i - 1]?.end ?? 0);
        expect(duration(event) * 100 + 1e-6).toBeGreaterThan(rules.classes[CLASSES.indexOf(event.label) - 1].minFrames);
      }
    };
    fc.assert(fc.property(runs(30, 30), decoders(40), fc.integer({ min: 1, max: 9 }), check), { seed: 2 });
  });

  it('finds more as sensitivity rises, and never silence', () => {
    const frames = posteriors(
      ...[0.99, 0.9, 0.6, 0.3, 0.05].flatMap((level) => [
        [50, level],
        [50, 0],
      ]),
    );
    const count = (sensitivity) => decodeEvents(decoder(10, 2), frames, { sensitivity }).length;
    expect([0, 0.25, 0.5, 0.75, 1].map(count)).toEqual([1, 2, 3, 4, 5]);
    expect(decodeEvents(decoder(1, 0, 1e-4), posteriors([500, 0]), { sensitivity: 1 })).toEqual([]);
  });
});
