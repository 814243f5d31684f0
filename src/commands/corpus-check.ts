import * as z from 'zod';
import { checkCorpus } from '../corpus/check.js';
import type { Fault } from '../corpus/faults.js';
import { type Statistics, statisticsOf } from '../corpus/statistics.js';
import { examiner } from '../pipeline/examine-media.js';
import { type RunOptions, withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, path } from './support/options.js';

const schema = z.object({ corpus: path.describe('A manifest, or a folder with a labels.csv') });

export type CorpusCheckOptions = z.input<typeof schema> & RunOptions;

export interface CorpusCheckResult {
  /** Whether there is no error. Warnings leave a corpus usable. */
  readonly ok: boolean;
  readonly faults: readonly Fault[];
  /** Of the rows that could be read. */
  readonly statistics: Statistics;
}

/** Finds every fault of a corpus and its media at once, and counts its classes and speakers. */
export async function corpusCheck(options: CorpusCheckOptions): Promise<CorpusCheckResult> {
  checkOptions('corpusCheck', options, schema.shape);
  const { corpus: manifest } = schema.parse(options);
  const { corpus, faults } = await withWorkspace(options, (workspace) => checkCorpus(manifest, examiner(workspace)));
  return { ok: faults.every((fault) => fault.severity !== 'error'), faults, statistics: statisticsOf(corpus) };
}
