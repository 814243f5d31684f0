// What all experiments do: train many models, one to a thread, so that a stopped or sharded run loses none.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { collect, distinct } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import type { Corpus } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import type { Partition } from '../../corpus/partition.js';
import { mapInOrder } from '../batch/in-order.js';
import { type Shard, shareOf } from '../batch/shard.js';
import { Cache } from '../cache/cache.js';
import { slotFor } from '../cache/values.js';
import type { Bases } from '../features/face-streams.js';
import { needsOf } from '../features/reader.js';
import { whiteNoise } from '../features/variants.js';
import type { Model } from '../model/model.js';
import type { Recipe } from '../recipes/schema.js';
import { type Dataset, loadDataset } from '../training/dataset.js';
import { type FitRequest, fitRequest, fitTask } from '../training/fit.js';
import type { Fit } from '../training/lesson.js';
import { faceShare, fitTrainingBases, labelsOf } from '../training/summary.js';
import type { Workspace } from '../workspace.js';

/** What an experiment runs on. */
export interface Study {
  readonly workspace: Workspace;
  readonly corpus: Corpus;
  readonly recipe: Recipe;
  readonly seed: number;
  readonly noiseSnr?: number;
  readonly faceModel?: string;
  /** The model that every trained one starts from. */
  readonly init?: Model;
  /** The folder through which shards hand over their models. */
  readonly out?: string;
  readonly shard?: Shard;
}

/** One partition, measured and with its bases fitted. */
export interface Ground {
  readonly parts: Partition;
  readonly dataset: Dataset;
  readonly bases: Bases;
}

/** One model to train. */
export interface Trial {
  readonly ground: Ground;
  readonly recipe: Recipe;
}

/** A dataset that serves all these recipes, which differ only in their features and classifiers. */
export function measure(study: Study, parts: Partition, recipes: readonly Recipe[]): Promise<Dataset> {
  const { workspace, corpus, recipe, seed, noiseSnr, faceModel } = study;
  const needs = needsOf(recipes, faceModel);
  return loadDataset(workspace, parts, {
    manifest: corpus.path,
    recipe,
    needs,
    seed,
    condition: whiteNoise(noiseSnr, seed),
  });
}

export async function groundOf(
  study: Study,
  parts: Partition,
  recipes: readonly Recipe[],
  measured?: Dataset,
): Promise<Ground> {
  const dataset = measured ?? (await measure(study, parts, recipes));
  const bases = study.init?.bases ?? (await fitTrainingBases(study.workspace.cache, dataset, recipes, study.seed));
  return { parts, dataset, bases };
}

export function usesFaces(recipe: Recipe): boolean {
  return needsOf([recipe]).faces !== undefined;
}

/** The recipes that can be trained: where the training part shows no face, those that need none, if there are any. */
export function withVisibleFaces(dataset: Dataset, asked: readonly Recipe[]): { recipes: Recipe[]; notes: string[] } {
  const blind = asked.filter((recipe) => !usesFaces(recipe));
  const faceless = blind.length > 0 && blind.length < asked.length && faceShare(dataset, asked[0]!, ['train']) === 0;
  if (!faceless) return { recipes: [...asked], notes: [] };
  return { recipes: blind, notes: ['The training data shows no face, so only audio was used.'] };
}

/** Refuses a partition on which nothing could be scored, before any time goes into it. */
export function withTestPart({ corpus }: Study, parts: Partition): Partition {
  if (parts.test.length > 0) return parts;
  throw errorAt(corpus.path, undefined, 'no row is in the test part. Mark some as test, or remove the split column.');
}

export function requireTestLabels({ corpus }: Study, dataset: Dataset): void {
  if (dataset.task === 'segments' && labelsOf(dataset, 'test').length === 0)
    throw errorAt(corpus.path, undefined, 'has no test segment that is long enough to score.');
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

/** What a reader of the scores must know. */
export function notesOf({ corpus, noiseSnr }: Study, partitions: readonly Partition[]): string[] {
  const noise = noiseSnr === undefined ? [] : [`White noise was added to all sound, at an SNR of ${noiseSnr} dB.`];
  return distinct([...corpus.notes, ...partitions.flatMap(({ notes }) => notes), ...noise]);
}
