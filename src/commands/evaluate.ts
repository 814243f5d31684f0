import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { DEFAULT_SEED } from '../core/random.js';
import { SPLITS, type Split } from '../corpus/corpus.js';
import { readCorpus } from '../corpus/manifest.js';
import { runAgreement } from '../pipeline/experiments/agreement.js';
import { runEvaluation } from '../pipeline/experiments/evaluation.js';
import { BUNDLED_MODEL, loadModel } from '../pipeline/model/file.js';
import type { AgreementResults, ModelResults } from '../pipeline/results.js';
import { checkOptions, path, sensitivity } from './support/options.js';
import {
  CORPUS_CHECKS,
  type CorpusOptions,
  modelStudy,
  publish,
  REPORT_CHECKS,
  type ReportOptions,
  withReport,
} from './support/study.js';

export interface EvaluateOptions extends CorpusOptions, ReportOptions {
  /** A model file. Default: the bundled one. */
  readonly model?: string;
  /** A second corpus, whose labels are scored in place of a model's: the agreement between two annotators. */
  readonly against?: string;
  /** Default: the test part or, in a corpus without one, the recordings that the model was not trained on. */
  readonly split?: Split | 'all';
  /** From 0, for few events, to 1, for many. Default: 0.5. */
  readonly sensitivity?: number;
}

/** Scores another set of labels against a corpus's, with kappa. */
export function evaluate(options: EvaluateOptions & { readonly against: string }): Promise<AgreementResults>;
/** Scores a model against a corpus's labels, with intervals. The model's task decides the results' `kind`. */
export function evaluate(options: EvaluateOptions & { readonly against?: undefined }): Promise<ModelResults>;
/** Scores a model, or another set of labels, against a corpus's labels. */
export function evaluate(options: EvaluateOptions): Promise<ModelResults | AgreementResults>;
export async function evaluate(options: EvaluateOptions): Promise<ModelResults | AgreementResults> {
  const own = {
    model: path.optional(),
    against: path.optional(),
    split: z.enum([...SPLITS, 'all']).optional(),
    sensitivity,
  };
  checkOptions('evaluate', options, { ...CORPUS_CHECKS, ...REPORT_CHECKS, ...own });
  const { against, seed = DEFAULT_SEED } = options;
  const ofModels = (['model', 'split', 'sensitivity', 'noiseSnr'] as const).find((key) => options[key] !== undefined);
  if (against !== undefined && ofModels)
    throw new UsageError(`evaluate: "${ofModels}" does not go with "against", which compares labels.`);
  return withReport<ModelResults | AgreementResults>(options, async (workspace) => {
    if (against !== undefined) {
      const corpus = readCorpus(options.corpus);
      return publish('evaluate', options, { corpus }, await runAgreement(workspace, corpus, readCorpus(against), seed));
    }
    const model = await loadModel(options.model ?? BUNDLED_MODEL);
    const study = await modelStudy(workspace, options, model);
    return publish('evaluate', options, study, await runEvaluation(study, { ...options, model }));
  });
}
