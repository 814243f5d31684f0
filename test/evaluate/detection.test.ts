import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { audibleFrames } from '../../src/audio/levels.js';
import { decodeEvents } from '../../src/classify/decoding/decoder.js';
import { indices } from '../../src/core/collections.js';
import { createFrames } from '../../src/core/frames.js';
import { duration, overlap } from '../../src/core/interval.js';
import { Random } from '../../src/core/random.js';
import { scoreAgreement } from '../../src/evaluate/agreement.js';
import { scoreDetection } from '../../src/evaluate/detection.js';
import { classReference, matchEvents } from '../../src/evaluate/events.js';
import { frameUaauc } from '../../src/evaluate/frames.js';
import { decodingSchema, tuneDecoder } from '../../src/evaluate/tuning.js';

const span = (start, end, label = 'laughter') => ({ start, end, label });

/** A recording with these laughter posteriors, in which no filler occurs or is suspected. */
function recording(scores, targets, rest = {}) {
  const frames = createFrames(['garbage', 'laughter', 'filler'], scores.length);
  for (const [row, score] of scores.entries()) frames.data[3 * row + 1] = score;
  const posteriors = { posteriors: frames, targets: Int16Array.from(targets) };
  return { ...posteriors, speaker: '', recording: '', reference: [], detected: [], ...rest };
}

describe('frame scores', () => {
  // The expected values are scikit-learn's roc_auc_score and average_precision_score.
  it.each([
    [60, (i, y) => (((i * 37) % 7) + 2 * y) / 10, 0.7051983584131327, 0.5326940216646099],
    [5000, (i, y) => (((i * 37) % 1009) / 1009 + 0.3 * y) / 1.3, 0.7537552142311006, 0.6237186044919121],
  ])('equal scikit-learn’s on %i frames with ties', (count, scoreOf, auc, averagePrecision) => {
    const target = (i) => Number((i * i) % 11 < 3);
    const recordings = indices(10).map((part) => {
      const rows = indices(count / 10).map((i) => (part * count) / 10 + i);
      return recording(
        rows.map((i) => scoreOf(i, target(i))),
        rows.map(target),
        { recording: `${part}` },
      );
    });
    const { uaauc, classes } = scoreDetection(recordings, 1);
    expect(classes[0].frames.auc).toBeCloseTo(auc, 12);
    expect(classes[0].frames.averagePrecision).toBeCloseTo(averagePrecision, 12);
    expect(classes[0].frames.roc.at(-1)).toEqual([1, 1]);
    expect([uaauc, frameUaauc(recordings)]).toEqual([classes[0].frames.auc, classes[0].frames.auc]);
  });

  it('gives the interval that theory gives', () => {
    const random = new Random(1);
    const recordings = indices(1000).map((i) =>
      recording([random.uniform(), random.uniform()], [0, 1], { recording: `${i}` }),
    );
    // The variance of the AUC of two equal distributions is (m + n + 1) / (12 m n).
    const [low, high] = scoreDetection(recordings, 1).intervals.uaauc;
    expect((high - low) / 2 / (1.96 * Math.sqrt(2001 / 12e6))).toBeCloseTo(1, 0.5);
  });

  it('leaves out ignored frames, and quiet ones among the audible', () => {
    expect(audibleFrames(Float32Array.of(-100, -100))).toEqual(Uint8Array.of(0, 0));
    const audible = audibleFrames(Float32Array.of(-20, -49, -51, -20, -20));
    const scores = scoreDetection([recording([0.9, 0.5, 0.1, 0.2, 1], [1, 0, 1, 0, -1], { audible })], 1);
    expect(scores).toMatchObject({ uaauc: 0.5, audibleUaauc: 1, intervals: { uaauc: null } });
  });

  it('gives a half for all ties, and null for an absent class or no detections', () => {
    const scores = scoreDetection([recording([0.3, 0.3, 0.3, 0.3], [1, 0, 0, 0], { reference: [span(0, 0.01)] })], 1);
    expect(scores.classes).toMatchObject([
      { frames: { auc: 0.5, averagePrecision: 0.25 }, events: { precision: null, recall: 0, f1: 0 } },
      { frames: { auc: null, averagePrecision: null, roc: [] }, events: { precision: null, recall: null, f1: null } },
    ]);
    expect(scoreDetection([], 1)).toMatchObject({ uaauc: null, f1: null, classes: [] });
  });
});

describe('event scores', () => {
  it('matches one to one, by class, outside ignored time', () => {
    // reference  [--------]   [--]   [--]   (ignore )
    // detected   [---][---]   filler           [--]    [--]
    const reference = [span(0, 2), span(3, 4), span(5, 6), span(7, 9, 'ignore')];
    const detected = [span(0, 1), span(1, 2), span(3, 4, 'filler'), span(8, 9), span(10, 11)];
    expect(scoreDetection([recording([], [], { reference, detected })], 1).classes).toMatchObject([
      { events: { reference: 3, detected: 3, matched: 1, precision: 1 / 3, recall: 1 / 3, f1: 1 / 3 } },
      { events: { reference: 0, detected: 1, matched: 0, precision: 0, recall: null, f1: 0 } },
    ]);
  });

  it('finds as many matches as trying every assignment does', () => {
    const spans = fc.array(
      fc.tuple(fc.nat(12), fc.integer({ min: 1, max: 8 })).map(([start, length]) => span(start, start + length)),
      { maxLength: 6 },
    );
    const fits = (a, b) => 5 * overlap(a, b) >= duration(a) + duration(b) - overlap(a, b);
    const most = ([first, ...rest], free) =>
      first
        ? Math.max(
            most(rest, free),
            ...free.map((other, i) => (fits(first, other) ? 1 + most(rest, free.toSpliced(i, 1)) : 0)),
          )
        : 0;
    const check = (a, b) => matchEvents(classReference(a, 'laughter'), b).matched === most(a, b);
    fc.assert(fc.property(spans, spans, check), { seed: 1, numRuns: 500 });
  });
});

describe('tuning', () => {
  /** Each second holds one bump of 0.3 s at the given posterior; the true ones are labelled. */
  function bumps(...levels) {
    const scores = levels.flatMap(([level]) => indices(100).map((row) => (row >= 30 && row < 60 ? level : 0.01)));
    const reference = levels.flatMap(([, real], second) => (real ? [span(second + 0.3, second + 0.6)] : []));
    return recording(scores, [], { reference });
  }
  const found = (validation, options) =>
    decodeEvents(tuneDecoder([validation], decodingSchema.parse(options)), validation.posteriors);

  it.each(['viterbi', 'threshold'])('finds a low threshold that separates (%s)', (method) => {
    const validation = bumps([0.3, true], [0.1, false], [0.35, true], [0.1, false]);
    expect(found(validation, { method })).toMatchObject([span(0.3, 0.6), span(2.3, 2.6)]);
  });

  it('gives up recall for a precision floor', () => {
    const validation = bumps([0.99, true], ...indices(7).map((i) => [0.6, i < 4]));
    expect(found(validation, {})).toHaveLength(8);
    expect(found(validation, { minPrecision: 0.7 })).toHaveLength(1);
  });
});

describe('agreement', () => {
  const pair = (reference, other) => [{ speaker: '', recording: '', duration: 4, reference, other }];

  it('equals scikit-learn’s cohen_kappa_score', () => {
    const scores = scoreAgreement(pair([span(1, 2), span(3, 3.5, 'filler')], [span(1.2, 2.2), span(3, 3.5)]), 1);
    expect(scores.kappa).toBeCloseTo(0.5636363636363637, 12);
    expect(scores.agreement).toBe(310 / 400);
    expect(scores.classes[1]).toMatchObject({ label: 'laughter', events: { matched: 1, detected: 2 } });
    expect(scores.classes[1].kappa).toBeCloseTo(0.48571428571428577, 12);
  });

  it('leaves out what either side ignores, and has no kappa without events', () => {
    const scores = scoreAgreement(pair([span(0, 1), span(2, 3)], [span(0, 1), span(2, 3, 'ignore')]), 1);
    expect(scores).toMatchObject({ kappa: 1, seconds: 3, classes: [{ events: { f1: 1 } }] });
    expect(scoreAgreement(pair([], []), 1)).toMatchObject({ kappa: null, agreement: 1 });
  });
});
