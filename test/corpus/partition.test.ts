import { describe, expect, it } from 'vitest';
import { distinct, indices } from '../../src/core/collections.js';
import { classesOf, speakersOf } from '../../src/corpus/corpus.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import { carveDev, crossLingual, folds, partition } from '../../src/corpus/partition.js';
import { frameTargets } from '../../src/corpus/targets.js';
import { hasShared, shared } from '../support/files.js';
import { corpusFrom } from './support.js';

const PAIRS = ['ff', 'mm', 'fm'];

/** Calls between two people, each in a file of their own. Only the first three calls have consent. */
const calls = (count, language = 'en') =>
  indices(count).flatMap((call) =>
    [0, 1].flatMap((side) =>
      ['laughter', 'filler', ...(call < 3 ? ['consent'] : [])].map((label, start) => ({
        file: `/${language}${call}-${side}.wav`,
        start,
        end: start + 0.5,
        label,
        speaker: `${language}${call}-${side}`,
        conversation: `${language}${call}`,
        gender: PAIRS[call % 3]![side],
        language,
      })),
    ),
  );
const rowsOf = (part) => part.flatMap((recording) => recording.rows);
const valuesOf = (part, column) => distinct<string>(rowsOf(part).map((row) => row[column]));
const solo = (count, more = {}) =>
  indices(count).map((index) => ({ file: `/${index}.wav`, label: 'ab'[index % 2], speaker: 's1', ...more }));

describe('without a split', () => {
  it.each([1, 2, 3])('keeps pairs together, balances genders and spreads a rare class (seed %i)', (seed) => {
    const { train, dev, test, notes } = partition(corpusFrom(calls(30)), { seed });
    const conversations = [train, dev, test].map((part) => valuesOf(part, 'conversation'));
    expect(distinct(conversations.flat())).toHaveLength(30);
    const kinds = conversations.map((names) =>
      indices(3).map((kind) => names.filter((name) => Number(name.slice(2)) % 3 === kind).length),
    );
    expect(kinds).toEqual([
      [6, 6, 6],
      [2, 2, 2],
      [2, 2, 2],
    ]);
    for (const part of [train, dev, test]) expect(classesOf(part)).toEqual(['consent', 'filler', 'laughter']);
    expect(notes).toEqual([]);
  });

  it('follows a speaker from one conversation to another', () => {
    const rows = calls(12).map((row) =>
      row.speaker.endsWith('-0') ? { ...row, speaker: `host${Number(row.conversation.slice(2)) % 4}` } : row,
    );
    const { train, dev, test } = partition(corpusFrom(rows), { seed: 1 });
    expect([train, dev, test].flatMap(speakersOf)).toHaveLength(16);
  });

  it('depends on the seed and on nothing else', () => {
    const tested = (seed) => speakersOf(partition(corpusFrom(calls(30)), { seed }).test);
    expect(tested(1)).toEqual(tested(1));
    expect(tested(1)).not.toEqual(tested(2));
  });

  it('tests on one of two speakers', () => {
    const rows = [...solo(20), ...solo(10, { speaker: 's2' }).map((row) => ({ ...row, file: `/2${row.file}` }))];
    const { train, dev, test } = partition(corpusFrom(rows), { seed: 1 });
    expect([train, dev, test].map((part) => [part.length, ...speakersOf(part)])).toEqual([
      [16, 's1'],
      [4, 's1'],
      [10, 's2'],
    ]);
  });

  it('says what to do about one speaker', () =>
    expect(() => partition(corpusFrom(solo(20)), { seed: 1 })).toThrow(/only 1 speaker \(s1\).*Add a split column/));

  it('says that unnamed speakers may be shared', () =>
    expect(partition(corpusFrom(solo(20, { speaker: '' })), { seed: 1 }).notes).toEqual([
      expect.stringMatching(/No speaker is named in 20/),
    ]));
});

describe('with a split', () => {
  it('carves dev by class, whatever the test rows are, and reports the shared speaker', () => {
    const train = solo(40, { split: 'train' });
    const test = (count, label) =>
      indices(count).map((index) => ({ file: `/t${index}.wav`, label, speaker: 's1', split: 'test' }));
    const one = partition(corpusFrom([...train, ...test(5, 'a')]), { seed: 1 });
    const other = partition(corpusFrom([...test(9, 'c'), ...train]), { seed: 1 });
    expect(valuesOf(one.dev, 'file')).toEqual(valuesOf(other.dev, 'file'));
    expect(
      rowsOf(one.dev)
        .map((row) => row.label)
        .sort()
        .join(''),
    ).toBe('aaaabbbb');
    expect(one.notes.join()).toContain('shares speakers with training (s1)');
  });

  it('carves dev by speaker where train has several', () => {
    const { train, dev } = partition(corpusFrom(calls(10).map((row) => ({ ...row, split: 'train' }))), { seed: 1 });
    expect([speakersOf(train).length, speakersOf(dev).length]).toEqual([16, 4]);
  });

  it('gives no frame of a divided file to two parts', () => {
    const rows = indices(30).map((start) => ({
      start,
      end: start + 0.5,
      label: 'ab'[start % 2],
      split: start < 20 ? 'train' : 'test',
    }));
    const { train, dev, test } = partition(corpusFrom(rows), { seed: 1 });
    const targets = [train, dev, test].map(([recording]) =>
      frameTargets(recording!, ['garbage', 'a', 'b'], { from: 0, to: 3200 }),
    );
    const owners = indices(3200).map((frame) => targets.filter((part) => part[frame] !== -1).length);
    expect(Math.max(...owners)).toBe(1);
    expect(targets.map((part) => part.filter((target) => target > 0).length)).toEqual([800, 200, 500]);
  });

  it('says when there is too little to validate on', () =>
    expect(() => carveDev(corpusFrom(solo(2)).recordings, { seed: 1 })).toThrow(/too few training labels/));
});

it('tests every speaker once in cross-validation', () => {
  const corpus = corpusFrom(calls(12));
  const parts = folds(corpus, 4, 1);
  expect(parts.flatMap(({ test }) => speakersOf(test)).sort()).toEqual(speakersOf(corpus.recordings));
  for (const { train, dev, test } of parts) expect([train, dev, test].flatMap(speakersOf)).toHaveLength(24);
  expect(() => folds(corpus, 13, 1)).toThrow(/12 folds or fewer/);
});

it('names the fold that lacks a class', () => {
  const rows = calls(12).map((row, index) => (index === 0 ? { ...row, label: 'sneeze' } : row));
  const notes = folds(corpusFrom(rows), 4, 1).flatMap(({ notes }) => notes);
  expect(notes.filter((note) => /^The test part of fold \d has no .*sneeze/.test(note))).toHaveLength(3);
});

it('stops on the source language and scores on all of the other', () => {
  const corpus = corpusFrom([...calls(10, 'en'), ...calls(5, 'de')]);
  const { train, dev, test } = crossLingual(corpus, 'EN', 'de', 1);
  expect([train, dev, test].map((part) => [part.length, ...valuesOf(part, 'language')])).toEqual([
    [16, 'en'],
    [4, 'en'],
    [10, 'de'],
  ]);
  expect(() => crossLingual(corpus, 'en', 'fr', 1)).toThrow(/Its languages are de, en/);
});

describe.skipIf(!hasShared)('real corpora', () => {
  it("puts some of AMI's six laughs in every part", () => {
    const { train, dev, test } = partition(readCorpus(shared('data/ami')), { seed: 1 });
    for (const part of [train, dev, test])
      expect(classesOf(part)).toEqual(['garbage', 'consent', 'filler', 'laughter']);
    expect([train, dev, test].flatMap(speakersOf)).toHaveLength(22);
  });
});
