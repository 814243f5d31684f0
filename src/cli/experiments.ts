import type { Command } from 'commander';
import type { AblateOptions, SearchOptions } from '../commands/experiments.js';
import { CONDITION_NAMES } from '../pipeline/experiments/conditions.js';
import { DEFAULT_RECIPE, DETECTION_RECIPE } from '../pipeline/recipes/built-in.js';
import { addClusterOptions, submitToSlurm } from './cluster.js';
import {
  count,
  FEATURES_FLAG,
  list,
  numbers,
  SEED_FLAG,
  withCorpusFlags,
  withExamples,
  withRecipeFlags,
  withReportFlags,
  withRunFlags,
} from './flags.js';
import { type ReportFlags, report } from './results.js';

const library = (): Promise<typeof import('../commands/experiments.js')> => import('../commands/experiments.js');

function experiment(program: Command, name: string, description: string, recipe = DETECTION_RECIPE): Command {
  return withCorpusFlags(withReportFlags(withRecipeFlags(program.command(name).description(description), recipe)));
}

/** Refuses a faulty corpus here, and not later in every task's log. */
async function checkCorpus(corpus: string): Promise<void> {
  (await import('../corpus/manifest.js')).readCorpus(corpus);
}

async function runAblate(corpus: string, flags: AblateOptions & ReportFlags, command: Command): Promise<void> {
  if (!flags.slurm) return report({ ...flags, corpus }, (await library()).ablate);
  await checkCorpus(corpus);
  const { resolveRecipe } = await import('../pipeline/recipes/resolve.js');
  const { ablationRecipes } = await import('../pipeline/experiments/ablation.js');
  return submitToSlurm(
    command,
    ablationRecipes(resolveRecipe(flags.recipe ?? DEFAULT_RECIPE, flags.set), flags.features).length,
  );
}

async function runSearch(corpus: string, flags: SearchOptions & ReportFlags, command: Command): Promise<void> {
  if (!flags.slurm) return report({ ...flags, corpus }, (await library()).search);
  await checkCorpus(corpus);
  const { resolveRecipe } = await import('../pipeline/recipes/resolve.js');
  const { gridRecipes } = await import('../pipeline/experiments/grid.js');
  return submitToSlurm(command, gridRecipes(resolveRecipe(flags.recipe ?? DETECTION_RECIPE, flags.set), flags).length);
}

function registerAblate(program: Command): void {
  withExamples(
    addClusterOptions(
      experiment(program, 'ablate', 'score each combination of audio, shape and appear', DEFAULT_RECIPE),
    )
      .option('--features <sets>', 'only these rows, such as audio,audio+shape', list)
      .action(runAblate),
    'ablate corpus.csv --recipe avic --noise-snr=-10 --out results',
  );
}

function registerSweep(program: Command): void {
  withExamples(
    experiment(program, 'sweep', 'score each modality under noise, codecs, lost faces and lost sync', DEFAULT_RECIPE)
      .option('--features <sets>', 'a curve for each (default: audio,shape,appear,audio+shape+appear)', list)
      .option('--conditions <list>', `default: ${CONDITION_NAMES.join(',')}`, list)
      .option('--model <file>', 'score this model, or "bundled", in place of training any')
      .action(async (corpus, flags) => report({ ...flags, corpus }, (await import('../commands/sweep.js')).sweep)),
    'sweep corpus.csv --out results',
    'sweep corpus.csv --model calls.safetensors --conditions babble,packets',
  );
}

function registerCompare(program: Command): void {
  withExamples(
    experiment(program, 'compare', 'score a BLSTM, an LSTM and a GRU, with and without smoothing')
      .option('--features <sets>', "a column for each, such as audio,audio+shape (default: the recipe's)", list)
      .action(async (corpus, flags) => report({ ...flags, corpus }, (await library()).compare)),
    'compare corpus.csv --out results',
  );
}

function registerSearch(program: Command): void {
  withExamples(
    addClusterOptions(experiment(program, 'search', "search a detector's cells, layers and learning rate on dev"))
      .option(...FEATURES_FLAG)
      .option('--cells <list>', 'sizes of the first layer; each further one has half (default: 4,8,…,512)', numbers)
      .option('--layers <list>', 'numbers of layers (default: 1,2,3)', numbers)
      .option('--rates <list>', 'learning rates (default: 0.0001,0.001,0.01,0.1)', numbers)
      .action(runSearch),
    'search corpus.csv --cells 16,32,64 --layers 1,2 --rates 0.001,0.01 --out grid',
  );
}

function registerCrosslingual(program: Command): void {
  withExamples(
    experiment(program, 'crosslingual', 'compare the architectures within and across languages')
      .option(...FEATURES_FLAG)
      .option('--languages <list>', "default: all in the corpus's language column", list)
      .action(async (corpus, flags) => report({ ...flags, corpus }, (await library()).crosslingual)),
    'crosslingual corpus.csv --languages en,de --out results',
  );
}

function registerCrossvalidate(program: Command): void {
  withExamples(
    experiment(program, 'crossvalidate', 'score every recording with a model trained without its speakers')
      .option(...FEATURES_FLAG)
      .option('--folds <n>', 'default: 5', count)
      .option('--init <model>', 'adapt this model, or "bundled", in each fold')
      .action(async (corpus, flags) => report({ ...flags, corpus }, (await library()).crossvalidate)),
    'crossvalidate corpus.csv --folds 5 --out results',
  );
}

function registerDemo(program: Command): void {
  withExamples(
    withRunFlags(program.command('demo').description('generate a small synthetic corpus and ablate it'))
      .option('--out <folder>', 'for the corpus and the report', 'results/demo')
      .option(...SEED_FLAG)
      .option('--json', 'print the results as JSON in place of a table')
      .action(async (flags) => report(flags, (await import('../commands/demo.js')).demo)),
    'demo --out results/demo',
  );
}

export function register(program: Command): void {
  registerAblate(program);
  registerSweep(program);
  registerCompare(program);
  registerSearch(program);
  registerCrosslingual(program);
  registerCrossvalidate(program);
  registerDemo(program);
}
