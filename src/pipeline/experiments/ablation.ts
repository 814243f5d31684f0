// Which of Audio, Shape and Appear matter: a model for each combination and classifier.

import { partition } from '../../corpus/partition.js';
import { pairedTest, scoreSegments } from '../../evaluate/segments.js';
import { usesFaces } from '../features/reader.js';
import { type SegmentOutcome, segmentOutcome } from '../inference/outcomes.js';
import { classifierName, resolveRecipe } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import type { ModelResults, SegmentResults } from '../results.js';
import type { SegmentItem } from '../training/items.js';
import type { Fit } from '../training/lesson.js';
import { summarise } from '../training/summary.js';
import { detectionTable, type Findings } from './findings.js';
import { groundOf, measure, notesOf, type Study, withTestPart, withVisibleFaces } from './study.js';
import { type Trial, trainAll } from './trials.js';

/** The rows of Eyben et al.'s table. */
const COMBINATIONS = ['appear', 'shape', 'shape+appear', 'audio', 'audio+appear', 'audio+shape', 'audio+shape+appear'];
const BASELINE = 'audio';

/** The recipe of each cell. An SVM takes part only where segments are classified. */
export function ablationRecipes(recipe: Recipe, sets: readonly string[] = COMBINATIONS): Recipe[] {
  const classifiers = recipe.task === 'segments' ? (['network', 'svm'] as const) : (['network'] as const);
  return classifiers.flatMap((classifier) => sets.map((features) => resolveRecipe(recipe, { features, classifier })));
}

async function segmentTable(
  { workspace, seed }: Study,
  trained: readonly (Trial & { readonly fit: Fit })[],
  test: readonly SegmentItem[],
): Promise<SegmentResults['results']> {
  const outcomes: SegmentOutcome[] = [];
  for (const { fit } of trained) outcomes.push(await segmentOutcome(workspace.cache, fit.model, test));
  return trained.map(({ recipe, fit: { learning, settings } }, index) => {
    const { features, classifier } = recipe;
    const { segments, predicted, classes } = outcomes[index]!;
    const audio =
      outcomes[trained.findIndex(({ recipe }) => recipe.features === BASELINE && recipe.classifier === classifier)];
    const isFusion = features.startsWith(`${BASELINE}+`);
    return {
      features,
      classifier: classifierName(recipe),
      ...scoreSegments(segments, predicted, classes, seed),
      versusAudio: audio && isFusion ? pairedTest(segments, predicted, audio.predicted, classes, seed) : undefined,
      learning,
      settings,
    };
  });
}

export async function runAblation(study: Study, sets?: readonly string[]): Promise<Findings<ModelResults>> {
  const parts = withTestPart(study, partition(study.corpus, { seed: study.seed }));
  const asked = ablationRecipes(study.recipe, sets);
  const dataset = await measure(study, parts, asked);
  const { recipes, notes } = withVisibleFaces(dataset, asked);
  const ground = await groundOf(study, parts, recipes, dataset);
  const trained = await trainAll(
    study,
    recipes.map((recipe) => ({ ground, recipe, row: recipe.features })),
  );
  const common = {
    title: 'Ablation',
    notes: [...notesOf(study, [parts]), ...notes],
    data: summarise(dataset, study.recipe, asked.some(usesFaces)),
  };
  const results: Findings<ModelResults>['results'] =
    dataset.task === 'segments'
      ? { ...common, kind: 'segments', results: await segmentTable(study, trained, dataset.test) }
      : { ...common, kind: 'detection', rowHeading: 'Features', results: await detectionTable(study, trained) };
  return { results, bases: ground.bases };
}
