// Brueckner et al.'s tables: three architectures, with and without smoothing, within and across languages.

import { errorAt } from '../../corpus/faults.js';
import { languagesOf, selectLanguage } from '../../corpus/languages.js';
import { crossLingual, type Partition, partition } from '../../corpus/partition.js';
import { usesFaces } from '../features/reader.js';
import { resolveRecipe } from '../recipes/resolve.js';
import type { Recipe, RecipeChanges } from '../recipes/schema.js';
import type { DetectionResults } from '../results.js';
import { summarise } from '../training/summary.js';
import { detectionTable, type Findings, type TableTrial } from './findings.js';
import { groundOf, notesOf, type Study, withTestPart } from './study.js';
import { trainAll } from './trials.js';

const ARCHITECTURES: Readonly<Record<string, RecipeChanges['network']>> = {
  BLSTM: { cell: 'peephole', bidirectional: true },
  LSTM: { cell: 'peephole', bidirectional: false },
  GRU: { cell: 'gru', bidirectional: false },
};

export function eachArchitecture(recipe: Recipe): { row: string; recipe: Recipe }[] {
  return Object.entries(ARCHITECTURES).map(([row, network]) => ({ row, recipe: resolveRecipe(recipe, { network }) }));
}

/** A column for each set of features. */
export async function runComparison(
  study: Study,
  sets: readonly string[] = [study.recipe.features],
): Promise<Findings<DetectionResults>> {
  const parts = withTestPart(study, partition(study.corpus, { seed: study.seed }));
  const recipes = sets.map((features) => resolveRecipe(study.recipe, { features }));
  const ground = await groundOf(study, parts, recipes);
  const trials = recipes
    .flatMap(eachArchitecture)
    .map((trial) => ({ ...trial, ground, column: trial.recipe.features }));
  return {
    results: {
      kind: 'detection',
      title: 'Architectures',
      rowHeading: 'Model',
      notes: notesOf(study, [parts]),
      data: summarise(ground.dataset, study.recipe, recipes.some(usesFaces)),
      results: await detectionTable(study, await trainAll(study, trials)),
    },
    bases: ground.bases,
  };
}

/** A column for each language, and one for each way from one language to another. */
export async function runCrossLingual(
  study: Study,
  languages: readonly string[] = languagesOf(study.corpus),
): Promise<Findings<DetectionResults>> {
  const { corpus, recipe, seed } = study;
  if (languages.length < 2)
    throw errorAt(corpus.path, undefined, 'a cross-lingual test needs two languages. Name them in a language column.');
  const within = languages.map((language) => ({
    column: language,
    crosses: false,
    parts: partition(selectLanguage(corpus, language), { seed }),
  }));
  const across = languages.flatMap((source) =>
    languages
      .filter((target) => target !== source)
      .map((target) => ({
        column: `${source}→${target}`,
        crosses: true,
        parts: crossLingual(corpus, source, target, seed),
      })),
  );
  const partitions: Partition[] = [];
  const trials: TableTrial[] = [];
  for (const { column, crosses, parts } of [...within, ...across]) {
    partitions.push(withTestPart(study, parts));
    const ground = await groundOf(study, parts, [recipe]);
    for (const trial of eachArchitecture(recipe)) {
      // The paper gives the cross-lingual BLSTM a smoothing network of twice the size.
      const smoothing = recipe.frames.smoothing * (crosses && trial.recipe.network.bidirectional ? 2 : 1);
      trials.push({ ...trial, recipe: resolveRecipe(trial.recipe, { frames: { smoothing } }), ground, column });
    }
  }
  const results = await detectionTable(study, await trainAll(study, trials));
  const notes = notesOf(study, partitions);
  return { results: { kind: 'detection', title: 'Within and across languages', rowHeading: 'Model', notes, results } };
}
