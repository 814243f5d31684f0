import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { CONDITION_NAMES, type ConditionName } from '../pipeline/experiments/conditions.js';
import { runSweep } from '../pipeline/experiments/sweep.js';
import { loadModel } from '../pipeline/model/file.js';
import { DEFAULT_RECIPE } from '../pipeline/recipes/built-in.js';
import type { SweepResults } from '../pipeline/results.js';
import type { ExperimentOptions } from './experiments.js';
import { checkOptions, path } from './support/options.js';
import { modelStudy, openStudy, publish, REPORT_CHECKS, STUDY_CHECKS, withReport } from './support/study.js';

export interface SweepOptions extends ExperimentOptions {
  /** The curves, such as `['audio', 'audio+shape']`. Default: audio, shape, appear and all three. */
  readonly features?: readonly string[];
  /** Default: all that change what the models read. */
  readonly conditions?: readonly ConditionName[];
  /** A model file, or `bundled`, to score in place of training any. It gives one curve. */
  readonly model?: string;
}

/** Scores a model for each modality under noise, reverberation, codecs, lost packets, lost faces and lost sync. */
export async function sweep(options: SweepOptions): Promise<SweepResults> {
  const own = {
    features: z.array(z.string()).min(1).optional(),
    conditions: z.array(z.enum(CONDITION_NAMES)).min(1).optional(),
    model: path.optional(),
  };
  checkOptions('sweep', options, { ...STUDY_CHECKS, ...REPORT_CHECKS, ...own });
  const ofTraining = (['recipe', 'set', 'features', 'faceModel'] as const).find((key) => options[key] !== undefined);
  if (options.model !== undefined && ofTraining)
    throw new UsageError(`sweep: "${ofTraining}" does not go with "model", which is trained already.`);
  return withReport(options, async (workspace) => {
    const model = options.model === undefined ? undefined : await loadModel(options.model);
    const study = model
      ? await modelStudy(workspace, options, model)
      : await openStudy(workspace, options, DEFAULT_RECIPE);
    return publish('sweep', options, study, await runSweep(study, { ...options, model }));
  });
}
