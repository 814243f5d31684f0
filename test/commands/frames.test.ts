// Continuous detection and its experiments, on synthetic talk.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as onnx from 'onnxruntime-web';
import { beforeAll, describe, expect, test } from 'vitest';
import { rowOf } from '../../src/core/frames.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import {
  classify,
  compare,
  crosslingual,
  crossvalidate,
  detect,
  evaluate,
  exportModel,
  extract,
  recipe,
  search,
  train,
} from '../../src/index.js';
import { openFrames } from '../../src/pipeline/cache/frames.js';
import { loadModel } from '../../src/pipeline/model/file.js';
import { loadDataset } from '../../src/pipeline/training/dataset.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { scratchFolder } from '../support/files.js';
import { QUICK_DETECTOR, talk, talkCorpus } from '../support/talk.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const run = { cache: at('cache'), jobs: 1 };
const corpus = at('labels.csv');
const model = at('detector.safetensors');
const tiny = {
  ...run,
  recipe: 'sewa',
  set: { voice: 'mel', network: { layers: [4] }, training: { epochs: 2 }, frames: { smoothing: 2 } },
};

const numbers = (path) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((line) => line.split(',').slice(1).map(Number));

function edited(name, change) {
  writeFileSync(at(name), change(readFileSync(corpus, 'utf8')));
  return at(name);
}

beforeAll(async () => {
  talkCorpus(folder, 8, (person) => ({ split: person < 6 ? 'train' : 'test', language: person % 2 ? 'de' : 'en' }));
  await train({ ...run, ...QUICK_DETECTOR, corpus, out: model });
});

test('a detector learns to tell the classes apart in new speakers', async () => {
  const { results } = await evaluate({ ...run, corpus, model });
  expect(results[0].uaauc).toBeGreaterThan(0.85);
});

test('a model of frames classifies given spans', async () => {
  const rows = await classify({ ...run, corpus, model });
  expect(rows.filter((row) => row.label === row.reference).length / rows.length).toBeGreaterThan(0.6);
});

test('the ONNX export turns extracted features into the posteriors of detect', async () => {
  await exportModel({ model, out: at('detector.onnx') });
  await extract({ ...run, inputs: [at('s7.wav')], features: 'mel', out: at('mel.csv') });
  await detect({ ...run, model, inputs: [at('s7.wav')], posteriors: true, out: at('events') });
  const [features, expected] = [numbers(at('mel.csv')), numbers(at('events/s7.posteriors.csv'))];
  expect(expected).toHaveLength(Math.floor(talk(7).samples.length / 160));
  onnx.env.wasm.numThreads = 1;
  const session = await onnx.InferenceSession.create(readFileSync(at('detector.onnx')));
  const input = new onnx.Tensor(Float32Array.from(features.flat()), [features.length, features[0].length]);
  const { data } = (await session.run({ features: input })).posteriors;
  expect(Math.max(...expected.flat().map((value, index) => Math.abs(value - data[index])))).toBeLessThan(1e-3);
});

test('adapting keeps the z-scores and classes, even from one speaker who never laughs', async () => {
  const lines = (text) =>
    text.split('\n').filter((line, index) => index === 0 || (line.startsWith('s7') && !line.includes('laughter')));
  const few = edited('few.csv', (text) =>
    lines(text)
      .map((line) => line.split(',').slice(0, 5).join())
      .join('\n'),
  );
  await train({ ...run, corpus: few, init: model, set: { training: { epochs: 2 } }, out: at('adapted.safetensors') });
  const [before, after] = [await loadModel(model), await loadModel(at('adapted.safetensors'))];
  expect(after).toMatchObject({ classes: before.classes, moments: before.moments });
  expect(after.classifier).not.toEqual(before.classifier);
  await expect(
    train({ ...run, corpus: few, init: model, features: 'shape', out: at('no.safetensors') }),
  ).rejects.toThrow(/"features" cannot change/);
});

test.each(['filler', 'garbage'])('one reviewed event, labelled %s, is enough to adapt a model', async (label) => {
  const rows = ['file,start,end,label', 's7.wav,0,1,ignore', `s7.wav,1,1.4,${label}`, 's7.wav,1.4,99,ignore'];
  writeFileSync(at('one.csv'), rows.join('\n'));
  const { notes } = await train({ ...run, corpus: at('one.csv'), init: model, out: at('one.safetensors') });
  const [before, after] = [await loadModel(model), await loadModel(at('one.safetensors'))];
  expect(notes.join()).toContain('unchecked');
  expect(after).toMatchObject({ classes: before.classes, decoder: before.decoder });
  expect(after.classifier).not.toEqual(before.classifier);
});

test('classify needs no label column', async () => {
  writeFileSync(at('spans.csv'), 'file,start,end\ns7.wav,1,1.4');
  expect(await classify({ ...run, model, corpus: at('spans.csv') })).toMatchObject([{ start: 1, reference: '' }]);
});

test('a copy at another speed has its labels where its sounds are', async () => {
  const augment = {
    copies: 1,
    degradation: [
      { kind: 'speed', factor: 1.25 },
      { kind: 'mix', snr: 60 },
    ],
  };
  const options = {
    manifest: corpus,
    recipe: recipe({ recipe: 'sewa', set: { augment } }),
    needs: { voice: 'mel' },
    seed: 1,
    condition: [],
  };
  const parts = { train: readCorpus(corpus).recordings.slice(0, 1), dev: [], test: [] };
  await withWorkspace(run, async (workspace) => {
    const [{ recording, prepared }] = (await loadDataset(workspace, parts, options)).copies.train;
    const frames = openFrames(workspace.cache, prepared.voice).read();
    const levelAt = (time) => rowOf(frames, Math.round(100 * time))[frames.columns.indexOf('relativeLevel')];
    const hums = recording.labels.filter(({ label }) => label === 'filler');
    expect(frames.rows).toBeCloseTo(talk(0).samples.length / 160 / 1.25, -1);
    for (const { start, end } of hums) expect(levelAt((start + end) / 2)).toBeGreaterThan(levelAt(start - 0.06) + 2);
  });
});

describe('experiments', () => {
  const places = ({ results }) => results.map(({ row, column, smoothed }) => [row, column, smoothed].join());

  test('compare scores each architecture with and without smoothing', async () => {
    const expected = ['BLSTM', 'LSTM', 'GRU'].flatMap((row) => [`${row},audio,false`, `${row},audio,true`]);
    expect(places(await compare({ ...tiny, corpus }))).toEqual(expected);
  });

  test('crosslingual tests on all of the other language', async () => {
    const { results } = await crosslingual({ ...tiny, set: { ...tiny.set, frames: { smoothing: 0 } }, corpus });
    const laughs = (column) =>
      results.find((row) => row.column === column).classes.find(({ label }) => label === 'laughter').events.reference;
    expect(['de', 'en', 'de→en', 'en→de'].map(laughs)).toEqual([3, 3, 12, 12]);
  });

  test('search chooses on dev, and scores only the winner on test', async () => {
    const { results } = await search({ ...tiny, corpus, cells: [8], layers: [1, 2], rates: [1e-6, 0.03] });
    const grid = results.slice(0, 4);
    expect(grid.map(({ row }) => row)).toEqual(['8', '8', '8-4', '8-4']);
    const chosen = grid.find((row) => row.chosen);
    expect(chosen).toMatchObject({ column: 'rate 0.03', uaauc: Math.max(...grid.map(({ uaauc }) => uaauc)) });
    expect(results.slice(4).map(({ row }) => row)).toEqual([`${chosen.row} on test`]);
  });

  test('crossvalidate scores every event once', async () => {
    const { results } = await crossvalidate({ ...tiny, corpus, folds: 2 });
    expect(results.map(({ row }) => row)).toEqual(['Fold 1', 'Fold 2', 'All folds']);
    expect(results[2].classes.map(({ events }) => events.reference)).toEqual([24, 24, 24]);
  });

  test('labels agree with themselves, and less with others', async () => {
    const kappa = async (against) => (await evaluate({ ...run, corpus, against })).results[0].kappa;
    expect(await kappa(corpus)).toBe(1);
    expect(await kappa(edited('other.csv', (text) => text.replaceAll('filler', 'consent')))).toBeLessThan(0.95);
  });
});

describe('what cannot be trained says what to do', () => {
  const attempt = (path, set = tiny.set) => train({ ...tiny, set, corpus: path, out: at('failed.safetensors') });

  test('a class that only dev has', async () => {
    const path = edited('empty.csv', (text) =>
      text.replaceAll('s5,train', 's5,dev').replace('laughter,s5', 'cough,s5'),
    );
    await expect(attempt(path)).rejects.toThrow(/no example of "cough". Label some/);
  });

  test('one speaker and no split', async () => {
    const path = edited('one.csv', (text) => text.replaceAll(/,s\d,.*/g, ',anna').replace(',split,language', ''));
    await expect(attempt(path)).rejects.toThrow(/only 1 speaker.*Add a split column/);
  });

  test('a diverging run', async () => {
    await expect(attempt(corpus, { ...tiny.set, training: { rate: 1e38 } })).rejects.toThrow(/diverged.*rate/i);
  });

  test('a misspelt key or option', async () => {
    await expect(attempt(corpus, { training: { epohcs: 3 } })).rejects.toThrow('Did you mean "epochs"?');
    await expect(evaluate({ corpus, modle: model })).rejects.toThrow('Did you mean "model"?');
  });
});
