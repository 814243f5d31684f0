// Writes the corpora that the bundled model is trained and checked on. What is there already is kept.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CorpusSynthesiseOptions, corpusSynthesise } from '../../src/commands/corpus-synthesise.js';
import { indices } from '../../src/core/collections.js';
import { manifestText, readCorpus } from '../../src/corpus/manifest.js';
import type { RunOptions } from '../../src/pipeline/workspace.js';
import { writeHandling } from './handling.js';
import { backgroundRows, clipRows, meetingRows, monologueRows, type NewRow, speechRows } from './rows.js';
import type { Folders } from './sources.js';

/** Conversations whose speakers are held out together. No speaker is in two. */
const FOLDS = [
  ['EN2001', 'ES2002'],
  ['EN2004', 'EN2006', 'ES2003', 'ES2011'],
  ['ES2004', 'aligner'],
];
const MINUTES = { read: 910, dev: 10, real: 45, rehearsed: 120, handling: 60 };
const REAL_VERBATIM = 0.5;

export interface Corpora {
  /** Conversations made from read speech. */
  readonly pretraining: string;
  /** Conversations made from all of the real talk, with some of the above. */
  readonly tuning: string;
  /** The same from part of the real talk, and the rest of it as recorded. */
  readonly folds: readonly { readonly tuning: string; readonly heldOut: string }[];
}

export async function writeCorpora(folders: Folders, root: string, run: RunOptions): Promise<Corpora> {
  mkdirSync(root, { recursive: true });
  const write = (name: string, rows: readonly NewRow[]): string => {
    writeFileSync(join(root, name), manifestText(rows, root));
    return join(root, name);
  };
  const clips = join(root, 'clips.csv');
  if (!existsSync(clips)) write('clips.csv', await clipRows(folders, join(root, 'clips.wav')));
  const backgrounds = write('backgrounds.csv', backgroundRows(folders));
  const synthesise = async (
    name: string,
    speech: readonly NewRow[],
    options: Partial<CorpusSynthesiseOptions>,
  ): Promise<readonly NewRow[]> => {
    const out = join(root, name);
    if (!existsSync(join(out, 'labels.csv')))
      await corpusSynthesise({
        ...run,
        ...options,
        speech: write(`${name}-speech.csv`, speech),
        clips,
        backgrounds,
        out,
      });
    return readCorpus(out).rows;
  };

  const read = await synthesise('read', speechRows(folders), { minutes: MINUTES.dev + MINUTES.read });
  const files = [...new Set(read.map(({ file }) => file))];
  const minutes = (from: number, count: number): NewRow[] => {
    const chosen = new Set(files.slice(from, from + count));
    return read.filter(({ file }) => chosen.has(file));
  };
  // Training needs a dev part to report on. It decides nothing that matters: the rate falls to zero by the last epoch.
  const dev = minutes(0, MINUTES.dev).map((row) => ({ ...row, split: 'dev' as const }));
  const handling: NewRow[] = [];
  for (const index of indices(MINUTES.handling)) {
    const under = index % 2 === 0 ? [] : minutes(MINUTES.dev + MINUTES.rehearsed + index, 1);
    handling.push(...(await writeHandling(join(root, `handling-${index + 1}.wav`), index, under)));
  }
  const tuningCorpus = async (name: string, talk: readonly NewRow[], seed: number): Promise<string> => {
    const real = await synthesise(name, talk, { minutes: MINUTES.real, verbatim: REAL_VERBATIM, seed });
    return write(`${name}.csv`, [...dev, ...minutes(MINUTES.dev, MINUTES.rehearsed), ...handling, ...real]);
  };

  const talk = [...meetingRows(folders), ...(await monologueRows(folders))];
  const folds = [];
  for (const [index, conversations] of FOLDS.entries()) {
    const isHeld = ({ conversation }: NewRow): boolean => conversations.includes(conversation!);
    folds.push({
      tuning: await tuningCorpus(
        `fold-${index + 1}`,
        talk.filter((row) => !isHeld(row)),
        index + 2,
      ),
      heldOut: write(`held-out-${index + 1}.csv`, talk.filter(isHeld)),
    });
  }
  return {
    pretraining: write('pretraining.csv', [...dev, ...minutes(MINUTES.dev, MINUTES.read)]),
    tuning: await tuningCorpus('tuning', talk, FOLDS.length + 2),
    folds,
  };
}
