// What an experiment runs on: a corpus in parts, measured, with the bases that its faces need.

import { distinct } from '../../core/collections.js';
import type { Corpus } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import type { Partition } from '../../corpus/partition.js';
import type { Shard } from '../batch/shard.js';
import type { Bases } from '../features/face-streams.js';
import { needsOf, usesFaces } from '../features/reader.js';
import { whiteNoise } from '../features/variants.js';
import type { Model } from '../model/model.js';
import type { Recipe } from '../recipes/schema.js';
import { type Dataset, loadDataset } from '../training/dataset.js';
import { faceShare, fitTrainingBases } from '../training/faces.js';
import { labelsOf } from '../training/labels.js';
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

/** What a reader of the scores must know. */
export function notesOf({ corpus, noiseSnr }: Study, partitions: readonly Partition[]): string[] {
  const noise = noiseSnr === undefined ? [] : [`White noise was added to all sound, at an SNR of ${noiseSnr} dB.`];
  return distinct([...corpus.notes, ...partitions.flatMap(({ notes }) => notes), ...noise]);
}
