import { join } from 'node:path';
import { Command } from 'commander';
import { afterEach, expect, it, vi } from 'vitest';
import { register } from '../../src/cli/corpus.js';
import { corpusCheck } from '../../src/commands/corpus-check.js';
import { corpusSplit } from '../../src/commands/corpus-split.js';
import { indices } from '../../src/core/collections.js';
import { textGridText } from '../../src/corpus/annotations/textgrid.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import { partition } from '../../src/corpus/partition.js';
import { scratchFolder } from '../support/files.js';
import { folderMaker, tier, wav } from './support.js';

const make = folderMaker();
const cache = scratchFolder();

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  process.exitCode = undefined;
});

it('reports every fault at once, each on its line', async () => {
  const twin = wav(2);
  const lines = [
    ['a.wav,0,1,laughter,A,train,'],
    ['gone.wav,1,0.5,laughter,A,train,', 'error the span is reversed', 'error gone.wav: no such file'],
    ['a.wav,1,1,laughter,A,train,', 'error the span is empty'],
    ['a.wav,1.5,2.03,laughter,A,train,', 'warning the label at 1.5 to 2.03 s is clipped'],
    ['a.wav,1.5,2.3,laughter,A,train,', 'error the label at 1.5 to 2.3 s runs past the end'],
    ['a.wav,500,900,laughter,A,train,', 'error the times 500 to 900 look like milliseconds'],
    ['a.wav,0,1,ignore,A,train,1', 'error channel is 1'],
    ['copy.wav,0,1,laughter,B,test,', 'error copy.wav is a duplicate of a.wav (line 2), which is in train'],
    [
      'b.wav,0,1,filler,A,test,',
      'warning the split has 1 speaker shared',
      'error the class "filler" is too rare: train has none',
    ],
    [
      'b.wav,0.5,1.5,laughter,A,train,',
      'warning b.wav is in test and train',
      'error this train span duplicates time of line 10',
    ],
    ['empty.wav,,,,C,train,', 'error empty.wav: is empty'],
  ];
  lines[0]!.push('warning the class "laughter" is too rare to score: 1 example in test');
  const manifest = ['file,start,end,label,speaker,split,channel', ...lines.map(([row]) => row)].join('\n');
  const folder = make({ 'labels.csv': manifest, 'a.wav': twin, 'copy.wav': twin, 'b.wav': wav(2), 'empty.wav': '' });
  const { ok, faults } = await corpusCheck({ corpus: folder, cache });
  const expected = lines.flatMap(([, ...messages], index) => messages.map((message) => `${index + 2} ${message}`));
  expect(ok).toBe(false);
  expect(faults.map(({ line, severity, message }) => `${line} ${severity} ${message}`).sort()).toEqual(
    expected.sort().map((text) => expect.stringContaining(text)),
  );
});

const SOUND = {
  'labels.csv': `file,start,end,label,speaker\n${indices(15)
    .map((n) => `${n}.wav,0,0.5,laughter,s${n % 5}\n${n}.wav,0.5,0.75,filler,s${n % 5}\n`)
    .join('')}15.wav,,,,s0\n`,
  ...Object.fromEntries(indices(16).map((n) => [`${n}.wav`, wav(1)])),
};

it('passes a sound corpus and counts it', async () => {
  const { ok, faults, statistics } = await corpusCheck({ corpus: make(SOUND), cache });
  expect([ok, faults, statistics.files, statistics.filesWithoutLabels]).toEqual([true, [], 16, 1]);
  expect(statistics.classes[1]).toEqual({
    label: 'laughter',
    count: 15,
    seconds: 7.5,
    medianSeconds: 0.5,
    speakers: 5,
    parts: {},
  });
  expect(statistics.speakers[0]).toEqual({ speaker: 's0', files: 4, parts: [], counts: [3, 3] });
});

it('writes down the partition that training would make', async () => {
  const folder = make(SOUND);
  const out = join(folder, 'parts', 'split.csv');
  await corpusSplit({ corpus: folder, out, seed: 3 });
  const files = (path, seed) => {
    const { train, dev, test } = partition(readCorpus(path), { seed });
    return [train, dev, test].map((part) => part.map(({ file }) => file).sort());
  };
  expect(files(out, 99)).toEqual(files(folder, 3));
  await expect(corpusSplit({ corpus: folder, out: join(folder, 'labels.csv') })).rejects.toThrow(/exists already/);
  await expect(corpusSplit({ corpus: folder, dev: 0.5, test: 0.5 })).rejects.toThrow(/leave a share for train/);
});

it('takes labels and tier rules from the command line, and fails the check of a faulty corpus', async () => {
  vi.stubEnv('VOCALBURST_CACHE', cache);
  const printed = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const messages = vi.spyOn(console, 'error').mockImplementation(() => {});
  const run = (...args) => {
    const program = new Command();
    register(program);
    return program.parseAsync(['corpus', ...args], { from: 'user' });
  };
  const folder = make({
    'a.wav': wav(2),
    'a.TextGrid': textGridText(
      [
        tier('x:1', [
          [0, 1, 'a=b'],
          [1, 2, 'nod'],
        ]),
      ],
      2,
    ),
  });
  const out = join(folder, 'corpus.csv');
  await run('import', folder, '--out', out, '--label', 'a=b=laughter', '--tier', 'x:1:speaker=Al,channel=1');
  expect(readCorpus(out).rows).toMatchObject([{ label: 'laughter', speaker: 'Al', channel: 1 }]);
  expect([process.exitCode, messages.mock.calls.join()]).toEqual([
    undefined,
    expect.stringMatching(/Not mapped.*\n"nod" +\(left out\) +1/),
  ]);
  await run('check', out);
  expect([process.exitCode, printed.mock.calls.join()]).toEqual([
    1,
    expect.stringContaining('corpus.csv:2: error: channel is 1'),
  ]);
});
