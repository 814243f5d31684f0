import * as z from 'zod';
import { DEFAULT_RECIPE } from '../pipeline/recipes/built-in.js';
import { resolveRecipe } from '../pipeline/recipes/resolve.js';
import type { Recipe, RecipeChanges } from '../pipeline/recipes/schema.js';
import { checkOptions, type OptionChecks, path } from './support/options.js';

export interface RecipeOptions {
  /** `avic`, `sewa`, `robust`, the path of a JSON file, or a recipe. */
  readonly recipe?: string | RecipeChanges;
  /** Keys to change in the recipe, such as `{ training: { epochs: 20 } }`. */
  readonly set?: RecipeChanges;
}

const record = z.record(z.string(), z.unknown());

export const RECIPE_CHECKS: OptionChecks<RecipeOptions> = {
  recipe: z.union([path, record]).optional(),
  set: record.optional(),
};

/** A recipe with every key filled in, to look at, change or save as JSON. */
export function recipe(options: RecipeOptions = {}): Recipe {
  checkOptions('recipe', options, RECIPE_CHECKS);
  return resolveRecipe(options.recipe ?? DEFAULT_RECIPE, options.set);
}
