// Models of segments from voice and face, on the synthetic corpus.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { overlap } from '../../src/core/interval.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import {
  ablate,
  classify,
  detect,
  evaluate,
  extract,
  InputError,
  readResults,
  train,
  UsageError,
} from '../../src/index.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { generateDemoCorpus } from '../../src/pipeline/demo/corpus.js';
import { scratchFolder } from '../support/files.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const run = { cache: { folder: at('cache'), keepFaces: true }, jobs: 1 };
const small = {
  recipe: 'avic',
  set: { network: { layers: [16] }, training: { epochs: 15 }, appear: { count: 4, sample: 100 } },
};
const corpus = at('split.csv');
const model = at('fused.safetensors');

/** The corpus with its fourth speaker, under any file name, as the test part. */
function withTestFile(file) {
  const [header, ...rows] = readFileSync(at('labels.csv'), 'utf8').trimEnd().split('\n');
  const marked = rows.map((row) =>
    row.startsWith('synthetic-4') ? `${row.replace('synthetic-4.mp4', file)},test` : `${row},train`,
  );
  return [`${header},split`, ...marked].join('\n');
}

beforeAll(async () => {
  await generateDemoCorpus(folder, { speakers: 4, segmentsPerClass: 2 });
  writeFileSync(corpus, withTestFile('synthetic-4.mp4'));
  await train({ ...run, ...small, corpus, features: 'audio+shape+appear', out: model });
});

test('ablate gives the 7 x 2 table, and the same from two shards', async () => {
  const whole = await ablate({ ...run, ...small, corpus, out: at('whole') });
  expect(whole.results.map(({ features, classifier }) => `${features} ${classifier}`)).toEqual(
    ['lstm', 'svm'].flatMap((classifier) =>
      ['appear', 'shape', 'shape+appear', 'audio', 'audio+appear', 'audio+shape', 'audio+shape+appear'].map(
        (set) => `${set} ${classifier}`,
      ),
    ),
  );
  expect(whole.results.filter((row) => row.versusAudio)).toHaveLength(6);
  expect(whole.results.find((row) => row.features === 'audio' && row.classifier === 'svm').uar).toBeGreaterThan(0.6);
  expect(whole.data.faceShare).toBeGreaterThan(0.9);
  expect((await readResults(at('whole/results.json'))).results).toEqual(JSON.parse(JSON.stringify(whole.results)));

  const sharded = { ...run, ...small, corpus, features: ['shape', 'audio'], out: at('sharded') };
  await ablate({ ...sharded, shard: { index: 2, count: 2 } });
  expect(existsSync(at('sharded/results.json'))).toBe(false);
  expect((await ablate(sharded)).results).toEqual(
    whole.results.filter((row) => ['shape', 'audio'].includes(row.features)),
  );
});

test('other test files, and another number of jobs, leave the model as it is', async () => {
  await runFfmpeg(['-i', at('synthetic-4.mp4'), '-vf', 'hflip', '-af', 'volume=0.2', at('changed.mp4')], {
    name: 'changed',
  });
  writeFileSync(at('changed.csv'), withTestFile('changed.mp4'));
  await train({
    ...run,
    ...small,
    jobs: 2,
    corpus: at('changed.csv'),
    features: 'audio+shape+appear',
    out: at('again.safetensors'),
  });
  expect(readFileSync(at('again.safetensors')).equals(readFileSync(model))).toBe(true);
});

test('other test files leave what ablate chose on dev as it is', async () => {
  const chosen = async (path) =>
    (await ablate({ ...run, ...small, corpus: path, features: ['audio+shape'] })).results.map(
      ({ learning, settings }) => ({ learning, settings }),
    );
  expect(await chosen(at('changed.csv'))).toEqual(await chosen(corpus));
});

test("evaluate's accuracy is that of classify's labels on the test part", async () => {
  const rows = (await classify({ ...run, corpus, model })).filter(({ speaker }) => speaker === 'synthetic-4');
  const { results, notes } = await evaluate({ ...run, corpus, model });
  expect(results[0].war).toBeCloseTo(rows.filter((row) => row.label === row.reference).length / 8);
  expect(Object.values(rows[0].scores).reduce((a, b) => a + b)).toBeCloseTo(1, 4);
  expect(notes).toEqual([]);
  const seen = await evaluate({ ...run, corpus, model, split: 'all' });
  expect(seen.notes.join()).toMatch(/trained on 3 recordings.*shares speakers/);
});

test('without a split, evaluate scores only the speakers that train kept back', async () => {
  const options = { ...run, corpus: at('labels.csv') };
  await train({ ...options, ...small, classifier: 'svm', features: 'audio', out: at('svm.safetensors') });
  const { results, notes } = await evaluate({ ...options, model: at('svm.safetensors') });
  expect(results[0].segments).toBe(8);
  expect(notes).toEqual(['Left out 3 recordings that the model was trained on.']);
});

test('a model of segments detects the laughs that it learnt, and none in silence', async () => {
  const [{ events }] = await detect({
    ...run,
    model: at('svm.safetensors'),
    inputs: [at('synthetic-1.mp4')],
    audioOnly: true,
  });
  const rows = readCorpus(corpus).rows.filter(({ speaker }) => speaker === 'synthetic-1');
  const laughs = rows.filter(({ label }) => label === 'laughter');
  expect(events.some((event) => event.label === 'laughter' && laughs.some((laugh) => overlap(event, laugh) > 0))).toBe(
    true,
  );
  for (const event of events)
    expect(rows.some((row) => overlap(event, { start: row.start - 0.2, end: row.end + 0.2 }) > 0)).toBe(true);
});

test('a fused model works on without the face or the sound, and says which is missing', async () => {
  await runFfmpeg(['-i', at('synthetic-1.mp4'), '-vn', at('voice.wav'), '-an', '-c:v', 'copy', at('mute.mp4')], {
    name: 'parts',
  });
  const results = await detect({ ...run, model, inputs: ['synthetic-1.mp4', 'voice.wav', 'mute.mp4'].map(at) });
  expect(results.map(({ notes }) => notes)).toEqual([
    [],
    [expect.stringContaining('no face')],
    [expect.stringContaining('no sound')],
  ]);
});

test('extract holds each picture for four audio frames', async () => {
  const table = async (features) => {
    await extract({ ...run, model, inputs: [at('synthetic-1.mp4')], features, out: at(`${features}.csv`) });
    return readFileSync(at(`${features}.csv`), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => line.split(','));
  };
  const [pictures, fused] = [await table('shape'), await table('audio+shape')];
  expect(pictures[0]).toEqual([
    'time',
    'participant',
    'shape_5',
    'shape_6',
    'shape_7',
    'shape_8',
    'shape_9',
    'shape_10',
  ]);
  expect(fused[0]).toHaveLength(2 + 27 + 6);
  for (const row of [40, 41, 42, 43]) expect(fused[1 + row].slice(-6)).toEqual(pictures[1 + 10].slice(-6));
});

test('train replaces nothing but a model, and names every broken file', async () => {
  await expect(train({ ...run, ...small, corpus, out: corpus })).rejects.toThrow(UsageError);
  copyFileSync(corpus, at('text.mp4'));
  writeFileSync(
    at('broken.csv'),
    readFileSync(corpus, 'utf8').replaceAll('synthetic-1.mp4', 'text.mp4').replaceAll('synthetic-2.mp4', 'absent.mp4'),
  );
  const error = await train({ ...run, ...small, corpus: at('broken.csv'), out: at('none.safetensors') }).catch(
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message.split('\n').sort()).toEqual([
    expect.stringContaining('absent.mp4'),
    expect.stringContaining('text.mp4'),
  ]);
  expect(existsSync(at('none.safetensors'))).toBe(false);
});
