// A search over topologies and learning rates, decided on dev alone.

import { argmax, distinct, indices } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { partition } from '../../corpus/partition.js';
import { usesFaces } from '../features/reader.js';
import { resolveRecipe } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import type { DetectionResults } from '../results.js';
import { summarise } from '../training/summary.js';
import { detectionRows, detectionTable, type Findings } from './findings.js';
import { groundOf, notesOf, type Study } from './study.js';
import { attemptAll } from './trials.js';

export interface Grid {
  /** The sizes of the first layer; each further layer has half the cells of the one before. Default: 4, 8, … 512. */
  readonly cells?: readonly number[];
  /** Default: 1, 2 and 3. */
  readonly layers?: readonly number[];
  /** Default: 0.0001, 0.001, 0.01 and 0.1. */
  readonly rates?: readonly number[];
}

export function gridRecipes(recipe: Recipe, grid: Grid): Recipe[] {
  const {
    cells = [4, 8, 16, 32, 64, 128, 256, 512],
    layers: depths = [1, 2, 3],
    rates = [1e-4, 1e-3, 1e-2, 1e-1],
  } = grid;
  const topologies = distinct(depths).flatMap((depth) =>
    distinct(cells).map((first) => indices(depth).map((layer) => Math.ceil(first / 2 ** layer))),
  );
  return topologies.flatMap((layers) =>
    distinct(rates).map((rate) =>
      resolveRecipe(recipe, { network: { layers }, training: { rate }, frames: { smoothing: 0 } }),
    ),
  );
}

export async function runSearch(study: Study, grid: Grid): Promise<Findings<DetectionResults>> {
  const recipes = gridRecipes(study.recipe, grid);
  const parts = partition(study.corpus, { seed: study.seed });
  const ground = await groundOf(study, parts, recipes);
  const trials = recipes.map((recipe) => ({
    ground,
    recipe,
    row: recipe.network.layers.join('-'),
    column: `rate ${recipe.training.rate}`,
  }));
  const attempts = await attemptAll(study, trials);
  const trained = attempts.flatMap(({ fit, ...trial }) => (fit instanceof InputError ? [] : { ...trial, fit }));
  const failures = attempts.flatMap(({ fit, row, column }) =>
    fit instanceof InputError ? `${row} at ${column}: ${fit.message}` : [],
  );
  if (trained.length === 0 && failures.length > 0) throw new InputError(failures[0]);
  const results = await detectionTable(study, trained, 'dev');
  const notes = [
    ...notesOf(study, [parts]),
    'The grid holds scores on dev, which chose each epoch count too.',
    ...failures,
  ];
  const best = argmax(results.map(({ uaauc }) => uaauc ?? 0));
  const winner = trained[best];
  if (winner) {
    results[best]!.chosen = true;
    const { network, training } = winner.recipe;
    notes.push(`To train the best: --set network.layers=[${network.layers}] --set training.rate=${training.rate}`);
    if (parts.test.length > 0)
      results.push(...(await detectionRows(study, { ...winner, row: `${winner.row} on test` })));
  }
  const data = summarise(ground.dataset, study.recipe, recipes.some(usesFaces));
  return { results: { kind: 'detection', title: 'Grid search', rowHeading: 'Cells', notes, data, results } };
}
