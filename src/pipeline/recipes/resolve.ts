import { existsSync } from 'node:fs';
import { messageOf, UsageError } from '../../core/errors.js';
import { parseOptions, suggestion } from '../../core/options.js';
import { readText } from '../../corpus/text-file.js';
import { isVoiceStream, parseFeatureSet, type Stream } from '../features/streams.js';
import { BUILT_IN_RECIPES } from './built-in.js';
import { type Recipe, type RecipeChanges, recipeSchema } from './schema.js';

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** `base` with `changes` laid over it, key by key at every depth. Null takes a key back to its default. */
export function merged(base: unknown, changes: unknown): unknown {
  if (changes === undefined) return base;
  if (!isRecord(changes)) return changes ?? undefined;
  const old = isRecord(base) ? base : {};
  const changed = Object.entries(changes).map(([key, value]) => [key, merged(old[key], value)]);
  return { ...old, ...Object.fromEntries(changed) };
}

function readRecipe(name: string): unknown {
  const builtIn = BUILT_IN_RECIPES.get(name.toLowerCase());
  if (builtIn) return builtIn;
  if (!existsSync(name))
    throw new UsageError(`"${name}" is neither a recipe nor a file. ${suggestion(name, [...BUILT_IN_RECIPES.keys()])}`);
  const text = readText(name);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${name}: cannot be read as a recipe: ${messageOf(error)}`);
  }
}

/** A built-in recipe, a JSON file or a recipe itself, with each set of changes applied in turn, and checked. */
export function resolveRecipe(source: string | RecipeChanges, ...changes: (RecipeChanges | undefined)[]): Recipe {
  const base = typeof source === 'string' ? readRecipe(source) : source;
  const what = typeof source === 'string' ? `recipe ${source}` : 'recipe';
  const recipe = parseOptions(recipeSchema, changes.reduce(merged, base), what);
  if (recipe.task === 'frames' && recipe.classifier === 'svm')
    throw new UsageError(`${what}: an SVM classifies segments, not frames. Use a network, or the recipe avic.`);
  if (streamsOf(recipe).filter(isVoiceStream).length > 1)
    throw new UsageError(
      `${what}: a model reads one set of audio descriptors, but "${recipe.features}" names several.`,
    );
  return { ...recipe, features: parseFeatureSet(recipe.features).join('+') };
}

/** The streams that a recipe fuses. */
export function streamsOf({ features, voice }: Pick<Recipe, 'features' | 'voice'>): Stream[] {
  return [...new Set(parseFeatureSet(features).map((stream) => (stream === 'audio' ? voice : stream)))];
}

/** How tables name a recipe's classifier. */
export function classifierName({ classifier, network }: Recipe): 'svm' | 'lstm' | 'gru' {
  if (classifier === 'svm') return 'svm';
  return network.cell === 'gru' ? 'gru' : 'lstm';
}
