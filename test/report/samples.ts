// Results of each kind, scored from made-up predictions.
import { decodeEvents, defaultDecoder } from '../../src/classify/decoding/decoder.js';
import { indices } from '../../src/core/collections.js';
import { createFrames } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { scoreAgreement } from '../../src/evaluate/agreement.js';
import { scoreDetection } from '../../src/evaluate/detection.js';
import { pairedTest, scoreSegments } from '../../src/evaluate/segments.js';
import { RESULTS_HEADER } from '../../src/pipeline/results.js';

export const FEATURES = [
  'appear',
  'shape',
  'shape+appear',
  'audio',
  'audio+appear',
  'audio+shape',
  'audio+shape+appear',
];

/** `text` goes wherever a user's words can. */
function common(text, classes) {
  return {
    ...RESULTS_HEADER,
    title: `Scores on ${text}`,
    run: { command: `vocalburst ablate ${text}`, corpus: text, recipe: text, options: { name: text }, seed: 1 },
    notes: [`Speakers of ${text} are in both the training and the test part.`],
    data: {
      counts: classes.map((label) => ({ label, train: 40, dev: 10, test: 20 })),
      leftOut: [{ reason: 'shorter than 120 ms', count: 3 }],
      faceShare: 0.987,
    },
  };
}

function learning(top) {
  const history = indices(20).map((i) => ({
    epoch: i + 1,
    loss: 2 * top ** i,
    validation: top * Math.sin((i + 3) / 10),
  }));
  return { bestEpoch: 14, history };
}

export function segmentResults(text, classes, featureSets = FEATURES) {
  const segments = indices(20 * classes.length).map((i) => ({
    label: i % classes.length,
    speaker: '',
    recording: `${i}`,
  }));
  const skill = (features) => 0.3 + 0.09 * FEATURES.indexOf(features);
  const guess = (features, classifier) => {
    const random = new Random(features, classifier);
    return segments.map(({ label }) => (random.uniform() < skill(features) ? label : random.integer(classes.length)));
  };
  const results = featureSets.flatMap((features) =>
    ['lstm', 'svm'].map((classifier) => ({
      features,
      classifier,
      ...scoreSegments(segments, guess(features, classifier), classes, 1),
      ...(features.startsWith('audio+') && {
        versusAudio: pairedTest(segments, guess(features, classifier), guess('audio', classifier), classes, 1),
      }),
      ...(classifier === 'lstm'
        ? { learning: learning(skill(features)), settings: { epochs: 14 } }
        : { settings: { C: 0.1 } }),
    })),
  );
  return { ...common(text, classes), kind: 'segments', results };
}

/** Recordings in which the first two event classes occur once each, and any others never. */
function recordings(classes, separation) {
  const random = new Random(separation);
  return indices(8).map((speaker) => {
    const posteriors = createFrames(classes, 300);
    const targets = new Int16Array(300).fill(1, 50, 100).fill(2, 200, 230);
    const drift = classes.map(() => 0);
    for (let i = 0; i < posteriors.data.length; i++) {
      const label = i % classes.length;
      drift[label] = 0.9 * drift[label] + 0.5 * random.normal();
      const present = targets[Math.floor(i / classes.length)] === label;
      posteriors.data[i] = 1 / (1 + Math.exp(1.5 - drift[label] - (present ? separation : 0)));
    }
    const reference = [
      { start: 0.5, end: 1, label: classes[1] },
      { start: 2, end: 2.3, label: classes[2] },
    ];
    const detected = decodeEvents(defaultDecoder(classes.length - 1), posteriors);
    const audible = new Uint8Array(300).fill(1, 60);
    return { speaker: `${speaker}`, recording: '', posteriors, targets, audible, reference, detected };
  });
}

export function detectionResults(text, classes, rows, columns) {
  const places = rows.flatMap((row) =>
    columns.flatMap((column) => [false, true].map((smoothed) => ({ row, column, smoothed }))),
  );
  const results = places.map((place, i) => ({
    ...place,
    ...scoreDetection(recordings(classes, 1.5 + i / 8), 1),
    learning: learning(0.9 - i / 40),
  }));
  return { ...common(text, classes), kind: 'detection', rowHeading: 'Model', results };
}

export function agreementResults(text, classes) {
  const pairs = recordings(classes, 3).map((recording) => ({ ...recording, other: recording.detected }));
  return {
    ...common(text, classes),
    kind: 'agreement',
    reference: text,
    other: 'b.csv',
    results: [scoreAgreement(pairs, 1)],
  };
}

export function sweepResults(text) {
  const results = [text, 'Babble'].flatMap((condition) =>
    [null, 10, 0, -10].flatMap((level, step) =>
      ['audio', 'shape', 'audio+shape'].map((features, i) => {
        const score = [0.95 - 0.04 * step ** 2, 0.65, 0.96 - 0.015 * step ** 2][i];
        return { condition, unit: 'dB SNR', level, features, score, interval: [score - 0.04, score + 0.03] };
      }),
    ),
  );
  return { ...common(text, []), kind: 'sweep', metric: 'uar', results };
}
