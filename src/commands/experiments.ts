// The commands that train several models on a corpus and give one table.

import * as z from 'zod';
import { runAblation } from '../pipeline/experiments/ablation.js';
import { runComparison, runCrossLingual } from '../pipeline/experiments/architectures.js';
import { runCrossValidation } from '../pipeline/experiments/cross-validation.js';
import type { Findings } from '../pipeline/experiments/findings.js';
import { type Grid, runSearch } from '../pipeline/experiments/grid.js';
import type { Study } from '../pipeline/experiments/study.js';
import { DEFAULT_RECIPE, DETECTION_RECIPE } from '../pipeline/recipes/built-in.js';
import type { RecipeChanges } from '../pipeline/recipes/schema.js';
import type { DetectionResults, ModelResults, Results, SegmentResults } from '../pipeline/results.js';
import { checkOptions, features, path, shard } from './support/options.js';
import {
  openStudy,
  publish,
  REPORT_CHECKS,
  type ReportOptions,
  requireFrames,
  type ShardOptions,
  STUDY_CHECKS,
  type StudyOptions,
  withReport,
} from './support/study.js';

export interface ExperimentOptions extends StudyOptions, ReportOptions {}

interface OneFeatureSet {
  /** Streams joined by `+`, such as `audio+shape`. Default: the recipe's. */
  readonly features?: string;
}

export interface AblateOptions extends ExperimentOptions, ShardOptions {
  /** The rows, such as `['audio', 'audio+shape']`. Default: all seven combinations of audio, shape and appear. */
  readonly features?: readonly string[];
}

export interface CompareOptions extends ExperimentOptions {
  /** The columns, such as `['audio', 'audio+shape']`. Default: the recipe's features. */
  readonly features?: readonly string[];
}

export interface SearchOptions extends ExperimentOptions, ShardOptions, OneFeatureSet, Grid {}

export interface CrosslingualOptions extends ExperimentOptions, OneFeatureSet {
  /** Default: every value of the corpus's `language` column. */
  readonly languages?: readonly string[];
}

export interface CrossvalidateOptions extends ExperimentOptions, OneFeatureSet {
  /** Default: 5. */
  readonly folds?: number;
  /** A model file, or `bundled`, to adapt in each fold. */
  readonly init?: string;
}

const CHECKS = { ...STUDY_CHECKS, ...REPORT_CHECKS };

function listOf(item: z.ZodType): z.ZodType {
  return z.array(item).min(1).optional();
}

type WithFeatures = ExperimentOptions & { readonly features?: string | readonly string[] };

function experiment<Kind extends Results>(
  name: string,
  options: WithFeatures,
  fallback: string,
  run: (study: Study) => Promise<Findings<Kind>>,
): Promise<Kind> {
  return withReport(options, async (workspace) => {
    const changes = typeof options.features === 'string' ? { features: options.features } : undefined;
    const study = await openStudy(workspace, options, fallback, changes);
    return publish(name, options, study, await run(study));
  });
}

function detectionExperiment(
  name: string,
  options: WithFeatures,
  run: (study: Study) => Promise<Findings<DetectionResults>>,
): Promise<DetectionResults> {
  return experiment(name, options, DETECTION_RECIPE, (study) => {
    requireFrames(name, study.recipe);
    return run(study);
  });
}

/** Changes to a recipe that leave its task, and so the kind of its results, as it is. */
type SameTask = { readonly set?: Omit<RecipeChanges, 'task'> & { readonly task?: undefined } };

/** Trains and scores each combination of audio, shape and appear on segments, with a network and an SVM. */
export function ablate(
  options: AblateOptions & SameTask & { readonly recipe?: 'avic' | 'robust' },
): Promise<SegmentResults>;
/** Trains and scores a detector for each combination of audio, shape and appear. */
export function ablate(options: AblateOptions & SameTask & { readonly recipe: 'sewa' }): Promise<DetectionResults>;
/** Trains and scores each combination of audio, shape and appear. The recipe's task decides the results' `kind`. */
export function ablate(options: AblateOptions): Promise<ModelResults>;
export async function ablate(options: AblateOptions): Promise<ModelResults> {
  checkOptions('ablate', options, { ...CHECKS, shard, features: listOf(z.string()) });
  return experiment('ablate', options, DEFAULT_RECIPE, (study) => runAblation(study, options.features));
}

/** Trains a detector for each topology and learning rate, chooses on dev, and scores the best on test. */
export async function search(options: SearchOptions): Promise<DetectionResults> {
  const grid = {
    cells: listOf(z.int().min(1)),
    layers: listOf(z.int().min(1).max(8)),
    rates: listOf(z.number().positive()),
  };
  checkOptions('search', options, { ...CHECKS, shard, features, ...grid });
  return detectionExperiment('search', options, (study) => runSearch(study, options));
}

/** Trains and scores a BLSTM, an LSTM and a GRU, each with and without its smoothing network. */
export async function compare(options: CompareOptions): Promise<DetectionResults> {
  checkOptions('compare', options, { ...CHECKS, features: listOf(z.string()) });
  return detectionExperiment('compare', options, (study) => runComparison(study, options.features));
}

/** The table of `compare` within each language, and from each language to each other. */
export async function crosslingual(options: CrosslingualOptions): Promise<DetectionResults> {
  checkOptions('crosslingual', options, { ...CHECKS, features, languages: listOf(z.string()) });
  return detectionExperiment('crosslingual', options, (study) => runCrossLingual(study, options.languages));
}

/** Scores every recording once, with a model that was trained without its speakers. */
export async function crossvalidate(options: CrossvalidateOptions): Promise<ModelResults> {
  checkOptions('crossvalidate', options, {
    ...CHECKS,
    features,
    folds: z.int().min(2).optional(),
    init: path.optional(),
  });
  return experiment('crossvalidate', options, DETECTION_RECIPE, (study) =>
    runCrossValidation(study, options.folds ?? 5),
  );
}
