import { join } from 'node:path';
import { generateDemoCorpus } from '../pipeline/demo/corpus.js';
import { runAblation } from '../pipeline/experiments/ablation.js';
import type { ModelResults } from '../pipeline/results.js';
import type { RunOptions } from '../pipeline/workspace.js';
import { checkOptions, path, seed } from './support/options.js';
import { openStudy, publish, REPORT_CHECKS, type ReportOptions, withReport } from './support/study.js';

export interface DemoOptions extends RunOptions, ReportOptions {
  /** A folder for the report, with the corpus in `corpus/`. */
  readonly out: string;
  /** Default: 1. */
  readonly seed?: number;
}

/** Keeps the voice from deciding everything, so that the table shows what a face can add. */
const NOISE_SNR = -10;
const SYNTHETIC =
  'This corpus is synthetic: drawn faces with synthesised voices. Its scores say nothing about real people.';

/** Generates a small synthetic audiovisual corpus, and ablates it with the recipe `avic`. */
export async function demo(options: DemoOptions): Promise<ModelResults> {
  checkOptions('demo', options, { ...REPORT_CHECKS, out: path, seed });
  const corpus = await generateDemoCorpus(join(options.out, 'corpus'), options);
  const ablation = { ...options, corpus, noiseSnr: NOISE_SNR };
  return withReport(options, async (workspace) => {
    const study = await openStudy(workspace, ablation, 'avic');
    const { results, bases } = await runAblation(study);
    const labelled = { ...results, title: 'Ablation of a synthetic corpus', notes: [SYNTHETIC, ...results.notes] };
    return publish<ModelResults>('demo', ablation, study, { results: labelled, bases });
  });
}
