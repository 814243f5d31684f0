// The commands that make a model or apply it to a corpus.

import { type Command, Option } from 'commander';
import type { ClassifyOptions } from '../commands/classify.js';
import type { TrainOptions, TrainResult } from '../commands/train.js';
import { UsageError } from '../core/errors.js';
import { DEFAULT_RECIPE } from '../pipeline/recipes/built-in.js';
import { print, printJson, progress, type RunFlags, runOptions, say } from './context.js';
import {
  FEATURES_FLAG,
  MODEL_FLAG,
  SENSITIVITY_FLAG,
  SET_FLAG,
  withCorpusFlags,
  withExamples,
  withRecipeFlags,
  withReportFlags,
} from './flags.js';
import { report } from './results.js';

type TrainFlags = Omit<TrainOptions, 'classifier'> & RunFlags & { readonly classifier?: 'lstm' | 'network' | 'svm' };

function trainingSummary({ recipe, data, learning, settings, notes }: TrainResult, out: string): string {
  const best = learning?.history.find(({ epoch }) => epoch === learning.bestEpoch)?.validation;
  const score = best === undefined ? [] : [`${recipe.task === 'frames' ? 'UAAUC' : 'UAR'} ${(100 * best).toFixed(1)}`];
  const chosen = [...Object.entries(settings).map(([name, value]) => `${name} ${value}`), ...score];
  return [
    ...notes,
    `Train/dev: ${data.counts.map(({ label, train = 0, dev = 0 }) => `${label} ${train}/${dev}`).join(', ') || 'no events'}.`,
    ...(data.leftOut ?? [])
      .filter(({ count }) => count > 0)
      .map(({ reason, count }) => `Left out, ${reason}: ${count}.`),
    ...(data.faceShare === undefined ? [] : [`Frames with a face: ${(100 * data.faceShare).toFixed(1)}%.`]),
    ...(chosen.length > 0 ? [`Chosen on dev: ${chosen.join(', ')}.`] : []),
    `Model: ${out}`,
  ].join('\n');
}

async function runTrain(corpus: string, { classifier, ...flags }: TrainFlags): Promise<void> {
  const { train } = await import('../commands/train.js');
  const result = await train({
    ...runOptions(flags),
    corpus,
    classifier: classifier === 'lstm' ? 'network' : classifier,
  });
  progress.clear();
  say(trainingSummary(result, flags.out));
}

async function runClassify(
  corpus: string,
  { json, ...flags }: ClassifyOptions & RunFlags & { readonly json?: boolean },
): Promise<void> {
  const { classify } = await import('../commands/classify.js');
  const { classificationCsv } = await import('../report/classification.js');
  const rows = await classify({ ...runOptions(flags), corpus });
  progress.clear();
  if (json) await printJson(rows);
  else if (flags.out === undefined) await print(classificationCsv(rows));
}

async function runExport(
  argument: string | undefined,
  { model = argument, out }: { model?: string; out: string },
): Promise<void> {
  if (model === undefined) throw new UsageError('export needs a model file, or "bundled".');
  await (await import('../commands/export.js')).exportModel({ model, out });
}

async function runRecipe(name: string | undefined, flags: object): Promise<void> {
  const { recipe } = await import('../commands/recipe.js');
  await printJson(recipe({ ...flags, recipe: name }));
}

function registerTrain(program: Command): void {
  withExamples(
    withCorpusFlags(
      withRecipeFlags(program.command('train').description('train a model on labelled recordings'), DEFAULT_RECIPE),
    )
      .requiredOption('--out <file>', 'the model to write')
      .option(...FEATURES_FLAG)
      .addOption(new Option('--classifier <kind>', "default: the recipe's network").choices(['network', 'lstm', 'svm']))
      .option('--init <model>', 'adapt this model, or "bundled", with its own recipe')
      .option('--all', 'keep no speakers back for testing, in a corpus without a split column')
      .action(runTrain),
    'train corpus.csv --recipe sewa --out calls.safetensors',
    'train corrected.csv --init bundled --out mine.safetensors',
  );
}

function registerClassify(program: Command): void {
  withExamples(
    withCorpusFlags(program.command('classify').description('give each span of a corpus a class and scores'))
      .option(...MODEL_FLAG)
      .option('--out <csv>', 'write the table there in place of printing it')
      .option('--json', 'print JSON in place of CSV')
      .action(runClassify),
    'classify segments.csv --model words.safetensors > classes.csv',
  );
}

function registerEvaluate(program: Command): void {
  withExamples(
    withCorpusFlags(
      withReportFlags(
        program.command('evaluate').description('score a model, or a second annotator, against a corpus'),
      ),
    )
      .option(...MODEL_FLAG)
      .option('--against <corpus>', 'score these labels in place of a model, with kappa')
      .addOption(
        new Option('--split <part>', 'default: test, or what the model was not trained on').choices([
          'train',
          'dev',
          'test',
          'all',
        ]),
      )
      .option(...SENSITIVITY_FLAG)
      .action(async (corpus, flags) =>
        report({ ...flags, corpus }, (await import('../commands/evaluate.js')).evaluate),
      ),
    'evaluate corpus.csv --model calls.safetensors --out results',
    'evaluate first.csv --against second.csv',
  );
}

function registerExport(program: Command): void {
  withExamples(
    program
      .command('export')
      .description("write a model's z-scores and network as ONNX")
      .argument('[model]', 'a trained model, or "bundled"')
      .option('--model <file>', 'the same as the argument')
      .requiredOption('--out <file>', 'the .onnx file to write')
      .action(runExport),
    'export calls.safetensors --out calls.onnx',
  );
}

function registerRecipe(program: Command): void {
  withExamples(
    program
      .command('recipe')
      .description('print a recipe as JSON, to change and save')
      .argument('[name]', `avic, sewa, robust or a JSON file (default: ${DEFAULT_RECIPE})`)
      .option(...SET_FLAG)
      .action(runRecipe),
    'recipe sewa --set network.cell=gru --set network.bidirectional=false > gru.json',
  );
}

export function register(program: Command): void {
  registerTrain(program);
  registerClassify(program);
  registerEvaluate(program);
  registerExport(program);
  registerRecipe(program);
}
