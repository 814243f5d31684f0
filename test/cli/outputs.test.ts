// What `detect` prints, and what it leaves alone.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../src/core/package.js';
import { readAnnotations } from '../../src/corpus/annotations/read.js';
import { detect } from '../../src/index.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { scratchFolder } from '../support/files.js';
import { talk, trainSoundDetector, wav } from '../support/talk.js';

const folder = scratchFolder();
const at = (...names) => join(folder, ...names);
const run = { cache: at('cache'), jobs: 1, model: at('sound.safetensors'), inputs: [at('call.wav')] };
const cli = (...args) =>
  spawnSync(
    process.execPath,
    [packagePath('dist', 'cli.js'), 'detect', at('call.wav'), '--model', run.model, ...args],
    {
      encoding: 'utf8',
      env: { ...process.env, VOCALBURST_CACHE: run.cache },
    },
  );

beforeAll(async () => {
  await trainSoundDetector(folder, { cache: run.cache, jobs: 1 });
  writeFileSync(at('call.wav'), wav(talk(7).samples));
});

test('one text format is printed, and others need a folder', () => {
  expect(JSON.parse(cli('--format', 'json').stdout).events.length).toBeGreaterThan(5);
  for (const format of ['csv,json', 'clips'])
    expect(cli('--format', format)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('--out') });
});

test('a corrected TextGrid survives a run that finds other events', async () => {
  const options = { ...run, out: at('corrected'), formats: ['textgrid'] };
  const [{ files }] = await detect(options);
  const corrected = readFileSync(files[0], 'utf8').replace('"events"', '"checked"');
  writeFileSync(files[0], corrected);
  const [{ failure }] = await detect({ ...options, sensitivity: 0 });
  expect(failure).toContain('did not replace');
  expect(readFileSync(files[0], 'utf8')).toBe(corrected);
});

test('a run that finds no events removes the clips of an earlier one', async () => {
  const options = { ...run, inputs: [at('changing.wav')], out: at('clips'), formats: ['clips'] };
  copyFileSync(at('call.wav'), at('changing.wav'));
  expect((await detect(options))[0].files.length).toBeGreaterThan(5);
  writeFileSync(at('changing.wav'), wav(new Float32Array(16_000)));
  await detect(options);
  expect(readdirSync(at('clips', 'changing.clips'))).toEqual([]);
});

test('a silent video gets a review page, but never an empty table alone', async () => {
  await runFfmpeg(['-f', 'lavfi', '-i', 'color=gray:64x64:d=0.2', at('silent.mp4')], { name: 'silent.mp4' });
  const options = { ...run, inputs: [at('silent.mp4')], out: at('silent') };
  expect((await detect(options))[0].failure).toContain('has no sound');
  const [{ files, events, notes }] = await detect({ ...options, formats: ['html'] });
  expect({ files, events }).toEqual({ files: [at('silent', 'silent.html')], events: [] });
  expect(notes.join()).toContain('no events were looked for');
});

test("the copy of a user's EAF follows changes to it, also in the same folder", async () => {
  const [{ files }] = await detect({ ...run, out: at('first'), formats: ['eaf'] });
  mkdirSync(at('elan'));
  copyFileSync(files[0], at('elan', 'call.eaf'));
  for (const name of ['words', 'gaze']) {
    const own = readFileSync(files[0], 'utf8').replace('TIER_ID="events"', `TIER_ID="${name}"`);
    writeFileSync(at('elan', 'call.eaf'), own);
    await detect({ ...run, out: at('elan'), eaf: at('elan') });
    expect(readAnnotations(at('elan', 'call.merged.eaf')).tiers.map((tier) => tier.name)).toEqual([name, 'events']);
    expect(readFileSync(at('elan', 'call.eaf'), 'utf8')).toBe(own);
  }
  expect(readdirSync(at('elan'))).toEqual(['.vocalburst', 'call.csv', 'call.eaf', 'call.merged.eaf']);
});
