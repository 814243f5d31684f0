import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { attemptDev, carveDev, type Partition, partition, withoutSplit } from '../corpus/partition.js';
import { eventsOf } from '../corpus/targets.js';
import { groundOf, measure, notesOf, type Study, withVisibleFaces } from '../pipeline/experiments/study.js';
import { usesFaces } from '../pipeline/features/reader.js';
import { isVoiceStream, parseFeatureSet } from '../pipeline/features/streams.js';
import { checkModelTarget, saveModel } from '../pipeline/model/file.js';
import { DEFAULT_RECIPE } from '../pipeline/recipes/built-in.js';
import { resolveRecipe } from '../pipeline/recipes/resolve.js';
import type { Recipe } from '../pipeline/recipes/schema.js';
import type { Learning } from '../pipeline/results.js';
import { fitModel, fitRequest } from '../pipeline/training/fit.js';
import { type DataSummary, summarise } from '../pipeline/training/summary.js';
import { withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, features, flag, path } from './support/options.js';
import { openStudy, STUDY_CHECKS, type StudyOptions } from './support/study.js';

export interface TrainOptions extends StudyOptions {
  /** The model file to write. It replaces nothing but another model. */
  readonly out: string;
  /** Streams joined by `+`, such as `audio+shape`. Default: the recipe's. */
  readonly features?: string;
  /** Default: the recipe's. */
  readonly classifier?: Recipe['classifier'];
  /** A model file, or `bundled`, to adapt. Its recipe is used. */
  readonly init?: string;
  /** Sets no speakers aside for testing, in a corpus without a `split` column. With `init`, none ever are. */
  readonly all?: boolean;
}

export interface TrainResult {
  readonly classes: readonly string[];
  readonly recipe: Recipe;
  /** The counts of train and dev. */
  readonly data: DataSummary;
  /** A network's loss and dev score in each epoch. */
  readonly learning?: Learning;
  /** What was chosen on dev: `epochs` or `C`. */
  readonly settings: Readonly<Record<string, number>>;
  readonly notes: readonly string[];
}

/** With fewer events than this, a dev part would decide nothing and cost a good share of the user's corrections. */
const EVENTS_FOR_DEV = 10;
/** Without dev nothing says when to stop, and three epochs on a few accepted events multiply the false alarms. */
const UNCHECKED_EPOCHS = 1;

/** A detector that is adapted works already, so it can do without dev. */
function adaptationParts({ corpus, seed }: Study): Omit<Partition, 'test' | 'sharedSpeakers'> {
  const { recordings } = withoutSplit(corpus);
  const carved = recordings.flatMap(eventsOf).length >= EVENTS_FOR_DEV ? attemptDev(recordings, { seed }) : undefined;
  const notes = [
    'There are too few events to set some aside, so the result is unchecked. Review more for a larger gain.',
  ];
  return carved ?? { train: [...recordings], dev: [], notes };
}

function trainingParts(study: Study, all = false): Partition {
  const { corpus, seed, init, recipe } = study;
  if (!corpus.rows.some((row) => row.split) && (all || init)) {
    const adapts = init && recipe.task === 'frames';
    const parts = adapts ? adaptationParts(study) : carveDev(withoutSplit(corpus).recordings, { seed });
    return { ...parts, test: [] };
  }
  const parts = partition(corpus, { seed });
  const held = parts.test.length > 0 ? [`Recordings kept back for "evaluate": ${parts.test.length}.`] : [];
  return { ...parts, test: [], notes: [...parts.notes, ...held] };
}

/** The recipe and then, unless the features were asked for, the same with its voice alone. */
function acceptableRecipes({ recipe, init }: Study, { features, set }: TrainOptions): Recipe[] {
  const voice = parseFeatureSet(recipe.features).find(isVoiceStream);
  return voice && !init && !features && !set?.features ? [recipe, { ...recipe, features: voice }] : [recipe];
}

/** Trains a model on a corpus, and writes one file with everything needed to apply it. No test recording is opened. */
export async function train(options: TrainOptions): Promise<TrainResult> {
  const classifier = z.enum(['network', 'svm']).optional();
  checkOptions('train', options, {
    ...STUDY_CHECKS,
    out: path,
    features,
    classifier,
    init: path.optional(),
    all: flag,
  });
  return withWorkspace(options, async (workspace) => {
    const study = await openStudy(workspace, options, DEFAULT_RECIPE, {
      features: options.features,
      classifier: options.classifier,
    });
    await checkModelTarget(options.out);
    const { seed, init, faceModel } = study;
    const parts = trainingParts(study, options.all);
    const dataset = await measure(study, parts, [study.recipe]);
    const { recipes, notes } = withVisibleFaces(dataset, acceptableRecipes(study, options));
    const unchecked = { training: { epochs: options.set?.training?.epochs ?? UNCHECKED_EPOCHS } };
    const recipe = parts.dev.length > 0 ? recipes[0]! : resolveRecipe(recipes[0]!, unchecked);
    const withFaces = usesFaces(recipe);
    const { bases } = await groundOf(study, parts, [recipe], dataset);
    const { model, learning, settings } = await fitModel(workspace, fitRequest(recipe, dataset, bases, seed, init));
    await saveModel(
      { ...model, faceModel: withFaces && faceModel ? await readFile(faceModel) : undefined },
      options.out,
    );
    const data = summarise(dataset, recipe, withFaces);
    return { classes: model.classes, recipe, data, learning, settings, notes: [...notesOf(study, [parts]), ...notes] };
  });
}
