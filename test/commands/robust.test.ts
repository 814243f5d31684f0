// The default recipe and the robustness sweep, on the synthetic corpus.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { classify, evaluate, readResults, sweep, train, UsageError } from '../../src/index.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { generateDemoCorpus } from '../../src/pipeline/demo/corpus.js';
import { scratchFolder } from '../support/files.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const run = { cache: { folder: at('cache'), keepFaces: true }, jobs: 1 };
const set = {
  network: { layers: [8] },
  training: { epochs: 20, batch: 4 },
  appear: { count: 6, sample: 100 },
  augment: { copies: 0 },
};
const corpus = at('split.csv');
const model = at('fused.safetensors');
const ALL = 'audio+shape+appear';

function edited(name, change) {
  writeFileSync(at(name), change(readFileSync(corpus, 'utf8')));
  return at(name);
}

/** The test speaker's segments as a model classifies them, after ffmpeg has changed the picture. */
async function classifyTest(name, filter, using = model) {
  if (filter) await runFfmpeg(['-i', at('synthetic-4.mp4'), '-vf', filter, '-c:a', 'copy', at(name)], { name });
  const own = edited(`${name}.csv`, (text) =>
    text.replace(/^synthetic-[123].*\n/gm, '').replaceAll('synthetic-4.mp4', name),
  );
  return classify({ ...run, corpus: own, model: using });
}

const curve = ({ results }, condition, features) =>
  new Map(
    results
      .filter((point) => point.condition === condition && point.features === features)
      .map(({ level, score }) => [level, score]),
  );

beforeAll(async () => {
  await generateDemoCorpus(folder, { speakers: 4, segmentsPerClass: 2 });
  const [header, ...rows] = readFileSync(at('labels.csv'), 'utf8').trimEnd().split('\n');
  const marked = rows.map((row) => `${row},${row.startsWith('synthetic-4') ? 'test' : 'train'}`);
  writeFileSync(corpus, [`${header},split`, ...marked].join('\n'));
  await train({ ...run, set, corpus, out: model });
});

test('the default model fuses all three streams, and classifies a new speaker', async () => {
  const { results, run: made } = await evaluate({ ...run, corpus, model });
  expect([made.recipe, results[0].features, results[0].classifier]).toEqual(['robust', ALL, 'lstm']);
  expect(results[0].uar).toBeGreaterThan(0.7);
});

test('a face gets the same scores at another place and size', async () => {
  await train({ ...run, set, corpus, features: 'shape+appear', out: at('face.safetensors') });
  const asItIs = await classifyTest('synthetic-4.mp4', undefined, at('face.safetensors'));
  const moved = await classifyTest('moved.mp4', 'scale=iw*1.5:-2,pad=480:320:170:60', at('face.safetensors'));
  const changes = asItIs.map(({ label, scores }, index) => Math.abs(moved[index].scores[label] - scores[label]));
  expect(Math.min(...asItIs.map(({ label, scores }) => scores[label]))).toBeGreaterThan(0.3);
  expect(changes.sort()[4]).toBeLessThan(0.1);
});

test('without any face, the default falls back to the voice and says so; features that were asked for do not', async () => {
  for (const speaker of [1, 2, 3])
    await runFfmpeg(['-i', at(`synthetic-${speaker}.mp4`), '-vn', at(`synthetic-${speaker}.wav`)], { name: 'voice' });
  const options = {
    ...run,
    set,
    corpus: edited('voices.csv', (text) => text.replaceAll('.mp4', '.wav')),
    out: at('voice.safetensors'),
  };
  const { recipe, notes } = await train(options);
  expect(recipe.features).toBe('audio');
  expect(notes).toContain('The training data shows no face, so only audio was used.');
  await expect(train({ ...options, features: 'audio+shape' })).rejects.toThrow('shows no face');
});

test('a late fusion can be adapted', async () => {
  const out = at('adapted.safetensors');
  await train({ ...run, corpus, init: model, set: { training: { epochs: 2 } }, out });
  expect(readFileSync(out).equals(readFileSync(model))).toBe(false);
  expect((await evaluate({ ...run, corpus, model: out })).results[0].uar).toBeGreaterThan(0.7);
});

test('the sweep harms each modality by its own faults, and a hidden face leaves the audio score', async () => {
  const found = await sweep({ ...run, set, corpus, out: at('sweep') });
  expect(new Set(found.results.map(({ condition }) => condition)).size).toBe(7);
  const clean = (features) => curve(found, 'White noise', features).get(null);
  expect(clean(ALL)).toBe((await evaluate({ ...run, corpus, model })).results[0].uar);
  expect(curve(found, 'White noise', 'audio').get(-10)).toBeLessThan(clean('audio'));
  expect(new Set(curve(found, 'White noise', 'shape').values())).toEqual(new Set([clean('shape')]));
  expect(curve(found, 'Lost face frames', 'shape').get(100)).toBe(0.25);
  expect(curve(found, 'Lost face frames', ALL).get(100)).toBe(clean('audio'));
  expect(curve(found, 'Sound-picture offset', 'shape').get(0)).toBe(clean('shape'));
  expect((await readResults(at('sweep/results.json'))).results).toEqual(found.results);
  expect(existsSync(at('sweep/report.html'))).toBe(true);
});

test('a detector fuses late too, and the sweep scores its frames', async () => {
  const detector = {
    voice: 'mel',
    shape: { align: '3d', first: 1 },
    fusion: { late: true, centre: true, motion: true },
    network: { layers: [4] },
    training: { epochs: 8, batch: 2 },
    frames: { utterance: 2, smoothing: 2 },
    augment: { warp: 0.1 },
  };
  const found = await sweep({
    ...run,
    corpus,
    recipe: 'sewa',
    set: detector,
    features: ['audio', 'shape', 'audio+shape'],
    conditions: ['faces'],
  });
  const [audio, shape, fused] = ['audio', 'shape', 'audio+shape'].map((features) =>
    curve(found, 'Lost face frames', features),
  );
  expect(found.metric).toBe('uaauc');
  expect(shape.get(100)).toBeLessThan(shape.get(null) - 0.1);
  expect(fused.get(100)).toBeCloseTo(audio.get(null), 1);
});

test('a trained model is swept as it is, under the conditions that it can feel', async () => {
  const options = { ...run, corpus, model: at('voice.safetensors') };
  const { results } = await sweep({ ...options, conditions: ['packets', 'faces'] });
  expect(results.map(({ level }) => level)).toEqual([null, 5, 10, 20, 40]);
  await expect(sweep({ ...options, conditions: ['faces'] })).rejects.toThrow(UsageError);
  await expect(sweep({ ...options, recipe: 'avic' })).rejects.toThrow('does not go with');
});
