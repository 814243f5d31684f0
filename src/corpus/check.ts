import { dirname, relative } from 'node:path';
import { distinct, groupBy } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import { GARBAGE, IGNORE } from '../core/events.js';
import { byTime, duration, overlap, type Seconds } from '../core/interval.js';
import { DEFAULT_SEED } from '../core/random.js';
import { counted, listed, quoted } from '../core/wording.js';
import type { Corpus, Row } from './corpus.js';
import { type Fault, faultOf } from './faults.js';
import { inspectCorpus } from './manifest.js';
import { type Examine, type MediaFacts, overruns } from './media-facts.js';
import { partition } from './partition.js';

/** With fewer test examples, one error moves a class's recall by more than 20 points. */
const FEWEST_TO_SCORE = 5;
/** No vocalisation lasts this long, and few last fewer milliseconds. */
const LONGEST_EVENT: Seconds = 60;

type Finding = Omit<Fault, 'file'>;
type Facts = ReadonlyMap<string, MediaFacts | string>;

/** Every fault of a manifest and its media, in the order of its lines, and the corpus of the rows that can be read. */
export async function checkCorpus(path: string, examine: Examine): Promise<{ corpus: Corpus; faults: Fault[] }> {
  const { corpus, faults, mentions } = inspectCorpus(path);
  const facts = await examine([...mentions.keys()]);
  const nameOf = (file: string): string => relative(dirname(corpus.path), file);
  const unreadable = [...mentions].flatMap(([file, line]): Finding[] => {
    const known = facts.get(file);
    return typeof known === 'string' ? [error(line, `${nameOf(file)}: ${faultOf(file, known).message}`)] : [];
  });
  const findings = [
    ...unreadable,
    ...[...groupBy(corpus.rows, (row) => row.file)].flatMap(([file, rows]) => {
      const known = facts.get(file);
      return typeof known === 'object' ? mediaFindings(nameOf(file), rows, known) : [];
    }),
    ...pictureFindings(corpus.rows, facts, nameOf),
    ...duplicateFindings(corpus.rows, facts, nameOf),
    ...sharedSpeakerFindings(corpus.rows),
    ...classFindings(corpus),
    ...partitionFindings(corpus),
  ];
  const all = [...faults, ...findings.map((finding) => ({ ...finding, file: corpus.path }))];
  return { corpus, faults: all.sort((a, b) => (a.line ?? Number.MAX_VALUE) - (b.line ?? Number.MAX_VALUE)) };
}

function error(line: number | undefined, message: string): Finding {
  return { severity: 'error', line, message };
}

function warning(line: number | undefined, message: string): Finding {
  return { severity: 'warning', line, message };
}

function mediaFindings(name: string, rows: readonly Row[], facts: MediaFacts): Finding[] {
  const channels = [...groupBy(rows, (row) => row.channel)].flatMap(([channel, [first]]) => {
    if (channel === undefined || channel < facts.channels) return [];
    return error(
      first!.line,
      `channel is ${channel}, but ${name} has ${counted(facts.channels, 'channel')}. They count from 0.`,
    );
  });
  const silent = facts.channels === 0 ? [warning(rows[0]!.line, `${name} has no sound.`)] : [];
  const labelled = rows.filter((row) => row.label !== '' && row.label !== IGNORE);
  const times = labelled.flatMap((row) => timeFinding(name, row, facts.duration ?? Infinity) ?? []);
  return [...channels, ...silent, ...times];
}

function timeFinding(name: string, row: Row, length: Seconds): Finding | undefined {
  const span = `${row.start} to ${row.end}`;
  const milliseconds = `the times ${span} look like milliseconds`;
  if (overruns(row, length)) {
    const late = `runs past the end: ${name} lasts ${length.toFixed(2)} s.`;
    const fits = duration(row) >= 20 && !overruns({ start: row.start / 1000, end: row.end / 1000 }, length);
    return error(row.line, fits ? `${milliseconds}. As seconds, the label ${late}` : `the label at ${span} s ${late}`);
  }
  if (
    row.label !== GARBAGE &&
    duration(row) >= LONGEST_EVENT &&
    Number.isInteger(row.start) &&
    Number.isInteger(row.end)
  )
    return warning(row.line, `${milliseconds}: as seconds, this ${quoted(row.label)} is very long.`);
  // Less than this is rounding.
  if (row.end > length + 0.005)
    return warning(row.line, `the label at ${span} s is clipped to the end of ${name}, at ${length.toFixed(2)} s.`);
  return undefined;
}

function pictureFindings(rows: readonly Row[], facts: Facts, nameOf: (file: string) => string): Finding[] {
  return [...groupBy(rows, (row) => row.video)].flatMap(([video, [first]]) => {
    const known = video && facts.get(video);
    return typeof known === 'object' && !known.hasPicture
      ? error(first!.line, `the video ${nameOf(video!)} has no picture.`)
      : [];
  });
}

/** The same content under two names, and one file's time in two parts. */
function duplicateFindings(rows: readonly Row[], facts: Facts, nameOf: (file: string) => string): Finding[] {
  const contents = groupBy(rows, ({ file }) => {
    const known = facts.get(file);
    return typeof known === 'object' ? known.fingerprint : file;
  });
  return [...contents.values()].flatMap((same) => {
    const files = [...groupBy(same, (row) => row.file).values()];
    const copies = files.slice(1).map((own) => {
      const row = own[0]!;
      const clash = same.find((other) => other.file !== row.file && own.some(({ split }) => split !== other.split));
      const original = clash ?? same[0]!;
      const message = `${nameOf(row.file)} is a duplicate of ${nameOf(original.file)} (line ${original.line})`;
      if (clash) return error(row.line, `${message}, which is in ${clash.split}. Keep a recording in one part.`);
      return warning(
        row.line,
        row.split ? `${message}.` : `${message}, and the two may fall into different parts. Remove one.`,
      );
    });
    return [...copies, ...files.flatMap((own) => dividedFileFindings(nameOf(own[0]!.file), own))];
  });
}

function dividedFileFindings(name: string, rows: readonly Row[]): Finding[] {
  const parts = [
    ...groupBy(
      rows.filter((row) => row.split),
      (row) => row.split,
    ).values(),
  ].map(([first]) => first!);
  if (parts.length < 2) return [];
  const findings = [
    warning(
      parts[1]!.line,
      `${name} is in ${parts.map((row) => row.split).join(' and ')}, so those parts share a recording.`,
    ),
  ];
  const latest = new Map<string, Row>();
  for (const row of rows.filter(({ label, split }) => split && label && label !== IGNORE).sort(byTime)) {
    const other = [...latest.values()].find(
      (seen) => seen.split !== row.split && seen.channel === row.channel && overlap(seen, row) > 0,
    );
    if (other)
      findings.push(
        error(row.line, `this ${row.split} span duplicates time of line ${other.line}, which is in ${other.split}.`),
      );
    const key = `${row.split} ${row.channel}`;
    if (row.end > (latest.get(key)?.end ?? 0)) latest.set(key, row);
  }
  return findings;
}

function sharedSpeakerFindings(rows: readonly Row[]): Finding[] {
  return (['speaker', 'conversation'] as const).flatMap((column) => {
    const shared = [
      ...groupBy(
        rows.filter((row) => row.split && row[column]),
        (row) => row[column]!,
      ),
    ]
      .map(([name, own]) => ({
        name,
        parts: distinct(own.map((row) => row.split)),
        row: own.find((row) => row.split !== own[0]!.split),
      }))
      .filter(({ row }) => row);
    if (shared.length === 0) return [];
    const names = listed(shared.map(({ name, parts }) => `${name} (${parts.join(', ')})`));
    return warning(
      shared[0]!.row!.line,
      `the split has ${counted(shared.length, column)} shared between parts: ${names}. Scores will not hold for new ones.`,
    );
  });
}

function classFindings({ rows, classes }: Corpus): Finding[] {
  if (classes.length === 0) return [warning(undefined, 'has no labelled span, so there is nothing to learn.')];
  const hasPart = (split: string): boolean => rows.some((row) => row.split === split);
  const [hasTrain, hasTest] = [hasPart('train'), hasPart('test')];
  const byClass = groupBy(rows, (row) => row.label);
  return classes.flatMap((label) => {
    const own = byClass.get(label)!;
    const { line } = own[0]!;
    if (hasTrain && label !== GARBAGE && !own.some((row) => row.split === 'train'))
      return error(line, `the class ${quoted(label)} is too rare: train has none, so it cannot be learnt.`);
    const tested = hasTest ? own.filter((row) => row.split === 'test').length : own.length;
    // Without a given test part, each of three parts needs some.
    if (tested >= FEWEST_TO_SCORE * (hasTest ? 1 : 3)) return [];
    return warning(
      line,
      `the class ${quoted(label)} is too rare to score: ${counted(tested, 'example')}${hasTest ? ' in test' : ''}.`,
    );
  });
}

/** The labels may still be good for scoring, so it is a warning that they cannot be divided for training. */
function partitionFindings(corpus: Corpus): Finding[] {
  if (corpus.classes.length === 0) return [];
  try {
    partition(corpus, { seed: DEFAULT_SEED });
    return [];
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    return [warning(undefined, faultOf(corpus.path, cause.message).message)];
  }
}
