import { checkCorpus } from '../corpus/check.js';
import type { Fault } from '../corpus/faults.js';
import { type CorpusStatistics, statisticsOf } from '../corpus/statistics.js';
import { examiner } from '../pipeline/examine-media.js';
import { type RunOptions, withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, path } from './support/options.js';

export interface CorpusCheckOptions extends RunOptions {
  /** A CSV, or a folder with a `labels.csv`. */
  readonly corpus: string;
}

export interface CorpusCheckResult {
  /** Whether there is no error. Warnings leave a corpus usable. */
  readonly ok: boolean;
  readonly faults: readonly Fault[];
  /** Of the rows that could be read. */
  readonly statistics: CorpusStatistics;
}

/** Finds every fault of a corpus and its media at once, and counts its classes and speakers. */
export async function corpusCheck(options: CorpusCheckOptions): Promise<CorpusCheckResult> {
  checkOptions('corpusCheck', options, { corpus: path });
  const { corpus, faults } = await withWorkspace(options, (workspace) =>
    checkCorpus(options.corpus, examiner(workspace)),
  );
  return { ok: faults.every((fault) => fault.severity !== 'error'), faults, statistics: statisticsOf(corpus) };
}
