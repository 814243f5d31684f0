// What every command does alike: help, exit status, and the use of standard output.

import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/main.js';
import { packagePath } from '../../src/core/package.js';
import { scratchFolder } from '../support/files.js';
import { talk, wav } from '../support/talk.js';

const folder = scratchFolder();
const options = { cwd: folder, encoding: 'utf8', env: { ...process.env, VOCALBURST_CACHE: join(folder, 'cache') } };
const CLI = packagePath('dist/cli.js');
const run = (...args) => spawnSync(process.execPath, [CLI, ...args], options);
writeFileSync(join(folder, 'talk.wav'), wav(talk(0).samples));

const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

test.each(everyCommand(createProgram()).map((command) => [command.name(), command]))(
  'the help of %s has an example',
  (_, command) => {
    let help = '';
    const writeOut = (text) => {
      help += text;
    };
    command.configureOutput({ writeOut }).outputHelp();
    expect(help).toMatch(/Examples?:\n.*vocalburst /);
  },
);

test.each([
  [['detect', 'talk.wav', '--sensitivty', '1'], 'Did you mean --sensitivity?'],
  [['recipe', 'sewa', '--set', 'training.patiense=3'], 'Did you mean "patience"?'],
  [['extract', 'talk.wav', '--features', 'shpe'], 'Did you mean "shape"?'],
  [['extract', 'talk.wav', '--features', 'audio', '--out', 'talk.xlsx'], 'ends in one of csv'],
  [['detect', 'talk.wav', '--out', 'events.csv'], 'Give --out a folder'],
  [['export', '--out', 'model.onnx'], 'needs a model file, or "bundled"'],
])('wrong usage, %j, has status 2 and a suggestion', (args, suggestion) => {
  expect(run(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(suggestion) });
});

test('an input that fails has status 1 and one line', () => {
  expect(run('extract', 'absent.wav', '--features', 'audio')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: absent\.wav: [^\n]+\n$/),
  });
});

test('a folder without labels points to the import', () => {
  expect(run('corpus', 'check', '.')).toMatchObject({ status: 1, stderr: expect.stringContaining('corpus import') });
});

test('a batch ends by saying what is done and where, unless it is quiet', () => {
  const args = ['detect', 'talk.wav', 'absent.wav', '--format', 'TextGrid', '--out', 'events', '--jobs', '1'];
  expect(run(...args).stderr).toMatch(/\nDone: 1 of 2 inputs, in the folder events\n$/);
  expect(run(...args, '--quiet').stderr).toMatch(/^error: absent\.wav: [^\n]+\n$/);
});

test('an MP4 that cannot be streamed says what to pipe', () => {
  const pipe = 'ffmpeg -v error -i talk.wav -b:a 96k -ar 48000 talk.mp4 && cat talk.mp4 | "$0" "$1" detect -';
  expect(spawnSync('bash', ['-c', pipe, process.execPath, CLI], options)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('pipe it as WAV'),
  });
});

test('a printed recipe can be saved and used again', () => {
  const { stdout } = run('recipe', 'sewa', '--set', 'network.cell=gru');
  writeFileSync(join(folder, 'mine.json'), stdout);
  expect(JSON.parse(stdout).network.cell).toBe('gru');
  expect(run('recipe', 'mine.json').stdout).toBe(stdout);
});

test('a reader that stops early ends the command quietly', () => {
  const pipe = 'set -o pipefail; "$0" "$1" extract talk.wav --features compare | head -c 4';
  expect(spawnSync('bash', ['-c', pipe, process.execPath, CLI], options)).toMatchObject({
    status: 0,
    stdout: 'time',
    stderr: '',
  });
});

test('extract replaces its own earlier table, but not labels', () => {
  const labels = 'file,start,end,label\ntalk.wav,1,2,laughter\n';
  writeFileSync(join(folder, 'talk.csv'), labels);
  writeFileSync(join(folder, 'features.csv'), 'time,F0\n');
  const extract = (out) => run('extract', 'talk.wav', '--features', 'audio', '--out', out);
  expect(extract('talk.csv')).toMatchObject({ status: 2, stderr: expect.stringContaining('holds labels') });
  expect(readFileSync(join(folder, 'talk.csv'), 'utf8')).toBe(labels);
  expect(extract('features.csv').status).toBe(0);
});

test('a picture beside the one recording of a folder is no second input for audio features', () => {
  mkdirSync(join(folder, 'album'));
  writeFileSync(join(folder, 'album', 'talk.wav'), wav(talk(0, 1).samples));
  writeFileSync(join(folder, 'album', 'cover.jpg'), '');
  expect(run('extract', 'album', '--features', 'audio')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^time,/),
  });
});
