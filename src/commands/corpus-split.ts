import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { DEFAULT_SEED } from '../core/random.js';
import { corpusOf, SPLITS } from '../corpus/corpus.js';
import { readCorpus, saveManifest } from '../corpus/manifest.js';
import { DEFAULT_SHARE, partition, withoutSplit } from '../corpus/partition.js';
import { type CorpusStatistics, statisticsOf } from '../corpus/statistics.js';
import type { RunOptions } from '../pipeline/workspace.js';
import { checkOptions, flag, path, seed } from './support/options.js';

export interface CorpusSplitOptions extends RunOptions {
  /** A CSV, or a folder with a `labels.csv`. */
  readonly corpus: string;
  /** The manifest to write. An existing file is never replaced. */
  readonly out?: string;
  /** Chooses among the partitions. Default: 1. */
  readonly seed?: number;
  /** The share of the rows for dev. Default: 0.2. */
  readonly dev?: number;
  /** The share of the rows for test. Default: 0.2. */
  readonly test?: number;
  /** Disregards the corpus's own split column. */
  readonly fresh?: boolean;
}

export interface CorpusSplitResult {
  /** The manifest with its split column. Paths are relative to `out`, or else to the working folder. */
  readonly csv: string;
  readonly statistics: CorpusStatistics;
  readonly notes: readonly string[];
}

/** Writes down the partition that training would make with the same seed. */
export async function corpusSplit(options: CorpusSplitOptions): Promise<CorpusSplitResult> {
  const share = z.number().gt(0).lt(1).optional();
  checkOptions('corpusSplit', options, {
    corpus: path,
    out: path.optional(),
    seed,
    dev: share,
    test: share,
    fresh: flag,
  });
  const { out, fresh, dev = DEFAULT_SHARE, test = DEFAULT_SHARE } = options;
  if (dev + test >= 1) throw new UsageError('corpusSplit: dev and test must leave a share for train');
  const corpus = readCorpus(options.corpus);
  const parts = partition(fresh ? withoutSplit(corpus) : corpus, { seed: options.seed ?? DEFAULT_SEED, dev, test });
  const rows = SPLITS.flatMap((split) =>
    parts[split].flatMap((recording) => recording.rows.map((row) => ({ ...row, split }))),
  ).sort((a, b) => a.line - b.line);
  const kept =
    !fresh && corpus.rows[0]!.split ? ['The corpus has a split column, which is kept. --fresh makes a new one.'] : [];
  return {
    csv: await saveManifest(rows, out),
    statistics: statisticsOf(corpusOf(corpus.path, rows)),
    notes: [...corpus.notes, ...kept, ...parts.notes],
  };
}
