import { distinct, groupBy, indices } from '../core/collections.js';
import { InputError, UsageError } from '../core/errors.js';
import { IGNORE } from '../core/events.js';
import { byTime } from '../core/interval.js';
import { Random } from '../core/random.js';
import { counted, listed, quoted } from '../core/wording.js';
import { dealGroups } from './balance.js';
import {
  type Corpus,
  classesOf,
  corpusOf,
  type Recording,
  type Row,
  recordingsOf,
  type Split,
  speakersOf,
} from './corpus.js';
import { errorAt } from './faults.js';
import { selectLanguage } from './languages.js';

export interface Partition extends Readonly<Record<Split, Recording[]>> {
  /** What a reader of the scores must know about the parts. */
  readonly notes: string[];
}

export interface PartitionOptions {
  readonly seed: number;
  /** The shares of the rows to aim for. */
  readonly dev?: number;
  readonly test?: number;
}

type Carved = Pick<Partition, 'train' | 'dev' | 'notes'>;

export const DEFAULT_SHARE = 0.2;

/** Obeys the corpus's `split`, or else makes parts that share no speaker, conversation or file. */
export function partition(corpus: Corpus, options: PartitionOptions): Partition {
  const { seed, dev = DEFAULT_SHARE, test = DEFAULT_SHARE } = options;
  if (corpus.rows.some((row) => row.split)) return givenPartition(corpus, options);
  const groups = independentGroups(corpus, 2);
  const random = new Random(seed, 'partition');
  const notes = unknownSpeakerNotes(corpus);
  if (groups.length === 2) {
    const [rest, held] = deal(groups, [1 - test, test], random);
    const carved = carveDev(rest!, options);
    return described({ ...carved, test: held! }, [...notes, ...carved.notes]);
  }
  const parts = deal(groups, [1 - dev - test, dev, test], random);
  return described({ train: parts[0]!, dev: parts[1]!, test: parts[2]! }, notes);
}

function givenPartition(corpus: Corpus, options: PartitionOptions): Partition {
  const part = (split: Split): Recording[] => corpus.recordings.filter((recording) => recording.split === split);
  const [train, dev, test] = [part('train'), part('dev'), part('test')];
  if (train.length === 0 || dev.length > 0) {
    const shared = common(speakersOf(train), speakersOf(dev));
    return described(
      { train, dev, test },
      shared.length > 0 ? [`Train and dev share speakers: ${listed(shared)}.`] : [],
    );
  }
  const carved = carveDev(train, options);
  return described({ ...carved, test }, carved.notes);
}

/**
 * Sets some training data aside as dev: whole speakers if train then keeps every class, else whole files, else
 * stretches of time; nothing if none of these will do. It sees nothing but `recordings`, so test data cannot change it.
 */
export function attemptDev(
  recordings: readonly Recording[],
  { seed, dev: share = DEFAULT_SHARE }: PartitionOptions,
): Carved | undefined {
  const classes = classesOf(recordings).length;
  const named = speakersOf(recordings).length > 0;
  const ways: readonly [string, () => Recording[][]][] = [
    [named ? 'by speaker' : 'by recording', () => linkedGroups(recordings)],
    ['by recording, so the two share speakers', () => [...groupBy(recordings, ({ file }) => file).values()]],
    ['by time, so the two share recordings', () => stretches(recordings)],
  ];
  for (const [way, makeGroups] of ways) {
    const groups = makeGroups();
    if (groups.length < 2) continue;
    const [train, dev] = deal(groups, [1 - share, share], new Random(seed, 'dev'));
    if (classesOf(train!).length < classes || classesOf(dev!).length < Math.min(2, classes)) continue;
    const rows = [...withSplit(train!, 'train'), ...withSplit(dev!, 'dev')];
    const parts = groupBy(keepingMasks(recordingsOf(rows), recordings), ({ split }) => split);
    return { train: parts.get('train')!, dev: parts.get('dev')!, notes: [`Dev was taken from train ${way}.`] };
  }
  return undefined;
}

/** `attemptDev` for those who cannot do without. */
export function carveDev(recordings: readonly Recording[], options: PartitionOptions): Carved {
  const carved = attemptDev(recordings, options);
  if (carved) return carved;
  throw new InputError(
    'There are too few training labels to set some aside for validation. Label each class several times, or mark rows as dev in a split column.',
  );
}

function withSplit(recordings: readonly Recording[], split: Split): Row[] {
  return recordings.flatMap((recording) => recording.rows.map((row) => ({ ...row, split })));
}

/** Time that belonged to the test part stays masked after train is divided. */
function keepingMasks(divided: readonly Recording[], originals: readonly Recording[]): Recording[] {
  const sources = groupBy(originals, ({ file }) => file);
  return divided.map((recording) => {
    const { file, channel, video, masked } = recording;
    const source = sources.get(file)!.find((other) => other.channel === channel && other.video === video)!;
    return { ...recording, masked: [...source.masked, ...masked] };
  });
}

/** Each file's rows in up to ten runs of time. The channels of a file are cut at the same moments. */
function stretches(recordings: readonly Recording[]): Recording[][] {
  const files = groupBy(
    recordings.flatMap(({ rows }) => rows),
    ({ file }) => file,
  );
  return [...files.values()].flatMap((rows) => {
    const size = Math.ceil(rows.filter((row) => row.label !== IGNORE).length / 10) || 1;
    const runs: Row[][] = [];
    let labelled = 0;
    for (const row of rows.toSorted(byTime)) {
      if (runs.length === 0 || (row.label !== IGNORE && labelled >= size * runs.length)) runs.push([]);
      runs.at(-1)!.push(row);
      if (row.label !== IGNORE) labelled++;
    }
    return runs.map(recordingsOf);
  });
}

/** Speaker-wise cross-validation: every recording is tested once. The corpus's own `split` plays no part. */
export function folds(corpus: Corpus, count: number, seed: number): Partition[] {
  if (!Number.isInteger(count) || count < 2)
    throw new UsageError(`Cross-validation needs 2 folds or more, not ${count}.`);
  const whole = withoutSplit(corpus);
  const groups = linkedGroups(whole.recordings);
  if (groups.length < count) {
    const advice =
      groups.length > 1 ? `Ask for ${groups.length} folds or fewer.` : 'Add speakers, or evaluate on a split.';
    throw errorAt(
      corpus.path,
      undefined,
      `${tooFewGroups(whole, groups.length)}, too few for ${count} folds. ${advice}`,
    );
  }
  const parts = deal(groups, Array(count).fill(1 / count), new Random(seed, 'folds'));
  return parts.map((test, index) => {
    const carved = carveDev(parts.filter((part) => part !== test).flat(), { seed });
    return described({ ...carved, test }, [...unknownSpeakerNotes(whole), ...carved.notes], ` of fold ${index + 1}`);
  });
}

export function withoutSplit(corpus: Corpus): Corpus {
  return corpusOf(
    corpus.path,
    corpus.rows.map((row) => ({ ...row, split: undefined })),
    corpus.notes,
  );
}

/** Trains on one language's train and dev parts, stops on its test part, and scores on all of another language. */
export function crossLingual(corpus: Corpus, source: string, target: string, seed: number): Partition {
  if (source.toLowerCase() === target.toLowerCase())
    throw new UsageError(`A cross-lingual test needs two languages, but both are ${quoted(source)}.`);
  const { train, dev, test } = partition(selectLanguage(corpus, source), { seed });
  const scored = [...withoutSplit(selectLanguage(corpus, target)).recordings];
  const parts = test.length > 0 ? { train: [...train, ...dev], dev: test } : { train, dev };
  return described({ ...parts, test: scored }, unknownSpeakerNotes(corpus));
}

function independentGroups(corpus: Corpus, least: number): Recording[][] {
  const groups = linkedGroups(corpus.recordings);
  if (groups.length >= least) return groups;
  const advice =
    'Add a split column with train or test on every row, add recordings of other speakers, or train with --all.';
  throw errorAt(
    corpus.path,
    undefined,
    `${tooFewGroups(corpus, groups.length)}, so none can be held out for testing. ${advice}`,
  );
}

function tooFewGroups(corpus: Corpus, groups: number): string {
  const speakers = speakersOf(corpus.recordings);
  if (speakers.length === 0) return `names no speaker and has only ${counted(groups, 'separate recording')}`;
  if (speakers.length <= groups) return `has only ${counted(speakers.length, 'speaker')} (${listed(speakers)})`;
  return `has ${speakers.length} speakers, but shared conversations and files join them into ${counted(groups, 'group')}`;
}

/** The smallest groups between which no speaker, conversation or file is shared. */
function linkedGroups(recordings: readonly Recording[]): Recording[][] {
  const parents = indices(recordings.length);
  const rootOf = (index: number): number => {
    let root = index;
    while (parents[root] !== root) root = parents[root] = parents[parents[root]!]!;
    return root;
  };
  const holders = new Map<string, number>();
  for (const [index, { rows }] of recordings.entries()) {
    for (const column of ['file', 'video', 'speaker', 'conversation'] as const) {
      for (const value of distinct(rows.flatMap((row) => row[column] || []))) {
        const key = `${column} ${value}`;
        parents[rootOf(holders.get(key) ?? index)] = rootOf(index);
        holders.set(key, index);
      }
    }
  }
  const groups = groupBy(recordings.keys(), rootOf);
  return [...groups.values()].map((members) => members.map((index) => recordings[index]!));
}

function deal(groups: readonly Recording[][], shares: readonly number[], random: Random): Recording[][] {
  const parts = dealGroups(
    groups.map((group) => group.flatMap(({ rows }) => rows)),
    shares,
    random,
  );
  return shares.map((_, part) => groups.filter((_, group) => parts[group] === part).flat());
}

function unknownSpeakerNotes({ recordings }: Corpus): string[] {
  const unknown = recordings.filter(({ rows }) => rows.every((row) => !row.speaker)).length;
  if (unknown === 0) return [];
  return [`No speaker is named in ${counted(unknown, 'recording')}, so one person may be in several parts.`];
}

function described({ train, dev, test }: Record<Split, Recording[]>, given: readonly string[], ofFold = ''): Partition {
  const notes = [...given];
  const sharedSpeakers = common(speakersOf([...train, ...dev]), speakersOf(test));
  if (sharedSpeakers.length > 0)
    notes.push(
      `Test shares speakers with training (${listed(sharedSpeakers)}): the scores do not hold for new speakers.`,
    );
  const classes = classesOf([...train, ...dev, ...test]);
  for (const [name, part] of Object.entries({ train, dev, test })) {
    const held = classesOf(part);
    const absent = classes.filter((label) => !held.includes(label));
    if (part.length > 0 && absent.length > 0) notes.push(`The ${name} part${ofFold} has no ${listed(absent)}.`);
  }
  return { train, dev, test, notes };
}

function common(a: readonly string[], b: readonly string[]): string[] {
  const inB = new Set(b);
  return a.filter((name) => inB.has(name));
}
