// What all experiments do: train many models, one to a thread, so that a stopped or sharded run loses none.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { mapInOrder } from '../../core/in-order.js';
import { shareOf } from '../batch/shard.js';
import { Cache } from '../cache/cache.js';
import { slotFor } from '../cache/slots.js';
import type { Recipe } from '../recipes/schema.js';
import { type FitRequest, fitRequest, fitTask } from '../training/fit.js';
import type { Fit } from '../training/lesson.js';
import { type Ground, requireTestLabels, type Study } from './study.js';

/** One model to train. */
export interface Trial {
  readonly ground: Ground;
  readonly recipe: Recipe;
}

/** Shards may not share a cache, so theirs lies in the output folder, where the run that combines them looks. */
function handOverCache({ out, shard }: Study): Cache | undefined {
  const folder = out === undefined ? undefined : join(out, '.vocalburst', 'models');
  return folder !== undefined && (shard || existsSync(folder)) ? new Cache({ folder }) : undefined;
}

/** Each trial of this shard with its model, or with the reason why it has none. */
export async function attemptAll<Each extends Trial>(
  study: Study,
  trials: readonly Each[],
): Promise<(Each & { fit: Fit | InputError })[]> {
  const { pool, cache, onProgress } = study.workspace;
  const own = shareOf(trials, study.shard);
  const handOver = handOverCache(study);
  const train = async (request: FitRequest): Promise<Fit> => {
    const slot = slotFor<Fit>(handOver ?? cache, 'fit', request);
    const known = slot.load();
    if (known) return known;
    const fit = await pool.run(fitTask, { request, cache: cache.options });
    slot.save(fit);
    return fit;
  };
  let done = 0;
  const report = (): void => onProgress?.({ step: 'Training', done, total: own.length });
  const attempt = async (trial: Each): Promise<Each & { fit: Fit | InputError }> => {
    const { dataset, bases } = trial.ground;
    const fit = await train(fitRequest(trial.recipe, dataset, bases, study.seed, study.init)).catch(
      (error: unknown) => {
        if (error instanceof InputError) return error;
        throw error;
      },
    );
    done++;
    report();
    return { ...trial, fit };
  };
  report();
  try {
    return await collect(mapInOrder(own, { lanes: pool.jobs, ahead: own.length }, attempt));
  } finally {
    handOver?.end();
  }
}

/** Each trial of this shard with its model. */
export async function trainAll<Each extends Trial>(
  study: Study,
  trials: readonly Each[],
): Promise<(Each & { fit: Fit })[]> {
  for (const { ground } of trials) requireTestLabels(study, ground.dataset);
  return (await attemptAll(study, trials)).map((trial) => {
    if (trial.fit instanceof InputError) throw trial.fit;
    return { ...trial, fit: trial.fit };
  });
}
