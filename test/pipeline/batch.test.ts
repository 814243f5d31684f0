import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import { filesBelow, writeAtomically } from '../../src/core/atomic-files.js';
import { indices } from '../../src/core/collections.js';
import { mapInOrder } from '../../src/core/in-order.js';
import { runBatch } from '../../src/pipeline/batch/batch.js';
import { listInputs } from '../../src/pipeline/batch/inputs.js';
import { fold, outputNames } from '../../src/pipeline/batch/names.js';
import { parseShard } from '../../src/pipeline/batch/shard.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { scratchFolder } from '../support/files.js';
import { shout, task } from './fixtures/tasks.js';

const scratch = scratchFolder();
let folder: string;
const at = (path) => join(folder, path);

beforeEach(() => {
  folder = mkdtempSync(join(scratch, 'batch-'));
});

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  }
}

function contents(path = 'out') {
  const files = filesBelow(at(path)).filter((file) => !file.startsWith('.vocalburst/'));
  return Object.fromEntries(files.map((file) => [file, readFileSync(join(at(path), file), 'utf8')]));
}

/** Each input's fate: 'done', 'resumed' or its failure. */
function run({ paths = ['in'], jobs = 1, settings = { ending: '.csv' }, onResult, onMessage, ...rest } = {}) {
  return withWorkspace({ jobs, cache: at('.cache'), onMessage }, async (workspace) => {
    const batch = { step: 'Shouting', task: task(shout), settings, key: settings, out: at('out'), ...rest };
    const fates = [];
    for await (const result of runBatch(workspace, await listInputs(paths.map(at)), batch)) {
      onResult?.(result);
      fates.push(result.failure?.replaceAll(`${folder}/`, '') ?? (result.resumed ? 'resumed' : 'done'));
    }
    return fates;
  });
}

describe('listInputs', () => {
  const list = async (paths, options) =>
    (await listInputs(paths.map(at), options)).map(({ path, problem }) => problem ?? relative(folder, path));

  it('finds recordings in folders, globs and lists, once each', async () => {
    write({ 'a/2.WAV': '', 'a/1.mp4': '', 'a/._1.mp4': '', 'a/notes.txt': '', 'a/b/3.png': '', 'a/b/4.flac': '' });
    write({ 'list.txt': '\ufeffa/2.WAV\r\n\r\n"a/1.mp4" \r\n' });
    symlinkSync(at('a'), at('a/b/loop'));
    expect(await list(['a/2.WAV', 'a'])).toEqual(['a/2.WAV', 'a/1.mp4', 'a/b/4.flac']);
    rmSync(at('a/b/loop'));
    expect(await list(['a/b'], { stills: true })).toEqual(['a/b/3.png', 'a/b/4.flac']);
    expect(await list(['a/*'])).toEqual(['a/1.mp4', 'a/2.WAV', 'a/b/4.flac']);
    expect(await list(['**/*.png'])).toEqual(['a/b/3.png']);
    expect(await list([], { list: at('list.txt') })).toEqual(['a/2.WAV', 'a/1.mp4']);
  });

  it('prefers a name to a pattern, and says when nothing is found', async () => {
    write({ '[1].wav': '', '1.wav': '', 'none/a.txt': '' });
    expect(await list(['[1].wav', '*.mp3', 'none'])).toEqual([
      '[1].wav',
      `${at('*.mp3')}: no such file, and no match`,
      `${at('none')}: holds no recordings`,
    ]);
  });

  it('lets the caller make one input of several files', async () => {
    write({ 'in/call/video.mp4': '', 'in/call/audio/ann.m4a': '', 'in/call/other.wav': '' });
    const files = [at('in/call/video.mp4'), at('in/call/audio/ann.m4a')];
    const group = (path) => (path === at('in/call') ? files : undefined);
    expect(await list(['in'], { group })).toEqual(['in/call', 'in/call/other.wav']);
  });
});

describe('outputNames', () => {
  const names = (paths) => outputNames(paths.map((path) => ({ path, files: [path] })));

  it('adds only what sets a name apart', () => {
    const paths = ['/d/one.wav', '/d/a/x.wav', '/d/b/X.wav', '/d/y.wav', '/d/y.mp4'];
    expect(names(paths)).toEqual(['one', 'a_x', 'b_X', 'y.wav', 'y.mp4']);
  });

  it('never collides, and ignores the order', () => {
    const part = fc.constantFrom('a', 'A', 'b', 'a_b', 'a.wav', 'a.mp4', 'a.wav.wav', 'é'.repeat(120));
    const path = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => `/${parts.join('/')}`);
    const property = fc.property(fc.uniqueArray(path, { maxLength: 30 }), (paths) => {
      expect(new Set(names(paths).map(fold)).size).toBe(paths.length);
      expect(names(paths.toReversed()).toReversed()).toEqual(names(paths));
      expect(names(paths).every((name) => Buffer.byteLength(name) <= 200)).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('runBatch', () => {
  it('names each failure, and spares the rest', async () => {
    write({ 'in/a.wav': 'broken', 'in/b.wav': 'crash', 'in/c.wav': 'growing', 'in/d.wav': 'fine' });
    expect(await run({ jobs: 2, paths: ['in', 'absent.wav'] })).toEqual([
      'in/a.wav: is broken',
      expect.stringMatching(/^in\/b.wav: .*exited/),
      expect.stringMatching(/^in\/c.wav: changed while it was read/),
      'done',
      'absent.wav: no such file',
    ]);
    expect(contents()).toEqual({ 'd.csv': 'FINE' });
  });

  it('stops at a full disk', async () => {
    write({ 'in/a.wav': 'a', 'in/b.wav': 'full', 'in/c.wav': 'c' });
    await expect(run()).rejects.toThrow(/out: the disk is full/);
    expect(contents()).toEqual({ 'a.csv': 'A' });
  });

  it('redoes exactly what is missing or stale', async () => {
    write({ 'in/a.wav': 'a', 'in/b.wav': 'b', 'in/c.wav': 'c' });
    await run();
    write({ 'in/a.wav': 'z' });
    rmSync(at('out/c.csv'));
    expect(await run()).toEqual(['done', 'resumed', 'done']);
    expect(await run({ settings: { ending: '.csv', mark: '!' } })).toEqual(['done', 'done', 'done']);
    // As a kill between writing the receipt and moving the file leaves it.
    write({ 'out/b.csv': 'B' });
    expect(await run({ settings: { ending: '.csv', mark: '!' } })).toEqual(['resumed', 'done', 'resumed']);
    expect(contents()).toEqual({ 'a.csv': 'Z!', 'b.csv': 'B!', 'c.csv': 'C!' });
  });

  it("never replaces the user's files, edits or inputs", async () => {
    write({ 'in/a.wav': 'a', 'in/b.wav': 'b', 'out/a.csv': 'mine' });
    const refusal = expect.stringMatching(/did not replace/);
    expect(await run()).toEqual([refusal, 'done']);
    write({ 'out/b.csv': 'corrected' });
    const messages = [];
    expect(await run({ onMessage: (message) => messages.push(message) })).toEqual([refusal, 'resumed']);
    expect(messages).toEqual([expect.stringMatching(/b.csv: was edited/)]);
    expect(await run({ settings: { ending: '.csv', mark: '!' } })).toEqual([refusal, refusal]);
    expect(contents()).toEqual({ 'a.csv': 'mine', 'b.csv': 'corrected' });
    expect(await run({ settings: { ending: '.wav' }, out: at('in') })).toEqual([refusal, refusal]);
    expect(contents('in')).toEqual({ 'a.wav': 'a', 'b.wav': 'b' });
  });

  it("keeps an earlier run's results for another file of the same name", async () => {
    write({ 'one/x.wav': 'a', 'two/x.wav': 'b' });
    for (const path of ['one', 'two', 'one']) await run({ paths: [path] });
    expect(contents()).toEqual({ 'x.csv': 'A', 'two_x.csv': 'B' });
  });

  it('does not take its own clips for inputs, and removes stale ones', async () => {
    write({ 'in/a.wav': 'ha ho' });
    await run({ settings: { clips: true }, out: at('in') });
    write({ 'in/a.wav': 'ha hi' });
    expect(await run({ settings: { clips: true }, out: at('in') })).toEqual(['done']);
    expect(Object.keys(contents('in'))).toEqual(['a.clips/ha.wav', 'a.clips/hi.wav', 'a.wav']);
  });

  it('does each input in one shard', async () => {
    write(Object.fromEntries(indices(7).map((index) => [`in/${index}.wav`, 'a'])));
    const fates = await Promise.all(['1/3', '2/3', '3/3'].map((shard) => run({ shard: parseShard(shard) })));
    expect(fates.flat()).toEqual(Array(7).fill('done'));
    expect(await run()).toEqual(Array(7).fill('resumed'));
    for (const text of ['0/3', '4/3', '1', '']) expect(() => parseShard(text)).toThrow(/from 1 to n/);
  });

  it('without a folder, lends the files and remembers plain results', async () => {
    write({ 'in/a.wav': 'a', 'in/b.wav': 'bb' });
    const seen = [];
    await run({ out: undefined, onResult: ({ files }) => seen.push(readFileSync(files[0], 'utf8')) });
    const plain = { out: undefined, settings: {}, onResult: ({ output }) => seen.push(output) };
    expect([await run(plain), await run(plain)].flat()).toEqual(['done', 'done', 'resumed', 'resumed']);
    expect(seen).toEqual(['A', 'BB', 1, 2, 1, 2]);
  });
});

it('mapInOrder goes on past a slow item, but only so far', async () => {
  const started = [];
  const results = mapInOrder(indices(9), { lanes: 2, ahead: 4 }, async (item) => {
    started.push(item);
    if (item === 0) await new Promise((resolve) => setTimeout(resolve, 20));
    return [item, started.length];
  });
  const all = [];
  for await (const result of results) all.push(result);
  expect(all[0]).toEqual([0, 4]);
  expect(all.map(([item]) => item)).toEqual(indices(9));
});

it('writeAtomically leaves the old file, and nothing else, when its content fails', async () => {
  await writeAtomically(at('out/a.csv'), ['o', 'ld']);
  const failing = (function* () {
    yield 'new';
    throw new Error('midway');
  })();
  await expect(writeAtomically(at('out/a.csv'), failing)).rejects.toThrow('midway');
  expect(contents()).toEqual({ 'a.csv': 'old' });
});
