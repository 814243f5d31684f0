import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { corpusOf, SPLITS } from '../corpus/corpus.js';
import { readCorpus, saveManifest } from '../corpus/manifest.js';
import { DEFAULT_SHARE, partition, withoutSplit } from '../corpus/partition.js';
import { type Statistics, statisticsOf } from '../corpus/statistics.js';
import type { RunOptions } from '../pipeline/workspace.js';
import { checkOptions, path } from './support/options.js';

const share = z.number().gt(0).lt(1).default(DEFAULT_SHARE);

const schema = z.object({
  corpus: path.describe('A manifest, or a folder with a labels.csv'),
  out: path.optional().describe('The manifest to write. An existing file is never replaced'),
  seed: z.int().default(1),
  dev: share.describe('The share of the rows for dev'),
  test: share.describe('The share of the rows for test'),
  fresh: z.boolean().default(false).describe("Disregard the corpus's own split column"),
});

export type CorpusSplitOptions = z.input<typeof schema> & RunOptions;

export interface CorpusSplitResult {
  /** The manifest with its split column. Paths are relative to `out`, or else to the working folder. */
  readonly csv: string;
  readonly statistics: Statistics;
  readonly notes: readonly string[];
}

/** Writes down the partition that training would make with the same seed. */
export async function corpusSplit(options: CorpusSplitOptions): Promise<CorpusSplitResult> {
  checkOptions('corpusSplit', options, schema.shape);
  const { corpus: manifest, out, fresh, ...settings } = schema.parse(options);
  if (settings.dev + settings.test >= 1) throw new UsageError('corpusSplit: dev and test must leave a share for train');
  const corpus = readCorpus(manifest);
  const parts = partition(fresh ? withoutSplit(corpus) : corpus, settings);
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
