// What `detect` prints, and what it leaves alone.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../src/core/package.js';
import { readAnnotations } from '../../src/corpus/annotations/read.js';
import { detect } from '../../src/index.js';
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
