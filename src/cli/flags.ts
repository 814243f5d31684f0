// Flags that several commands have, and the parsers of their values.
import { type Command, InvalidArgumentError } from 'commander';

export function number(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

export function list(text: string): string[] {
  return text.split(',').map((item) => item.trim());
}

export function numbers(text: string): number[] {
  return list(text).map(number);
}

type Settings = Record<string, unknown>;

function withValue(settings: unknown, [key, ...deeper]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const old: Settings = typeof settings === 'object' ? { ...settings } : {};
  return { ...old, [key]: withValue(old[key], deeper, value) };
}

/** Adds `a.b=value` to the changes so far. The value is JSON, or else a word. */
function addSetting(text: string, settings: Settings = {}): Settings {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined)
    throw new InvalidArgumentError('Write it as KEY=VALUE, such as training.epochs=20.');
  const path = key.trim().split('.');
  try {
    return withValue(settings, path, JSON.parse(value)) as Settings;
  } catch {
    return withValue(settings, path, value) as Settings;
  }
}

export const CORPUS_ARGUMENT = 'a CSV, or a folder with a labels.csv';
export const FACE_MODEL_FLAG = [
  '--face-model <file>',
  'a face_landmarker.task or .tflite in place of the built-in mesh',
] as const;
export const FEATURES_FLAG = [
  '--features <set>',
  "streams joined by +, such as audio+shape (default: the recipe's)",
] as const;
export const MODEL_FLAG = ['--model <file>', 'a trained model (default: the bundled one)'] as const;
export const SENSITIVITY_FLAG = [
  '--sensitivity <0..1>',
  '0 gives few events and 1 many (default: 0.5)',
  number,
] as const;
export const SET_FLAG = [
  '--set <key=value>',
  'change a key of the recipe, such as training.epochs=20 (repeatable)',
  addSetting,
] as const;
export const SEED_FLAG = ['--seed <n>', 'decides everything random (default: 1)', number] as const;
export const LIST_FLAG = ['--list <file>', 'a text file with a further input on each line'] as const;

export function withRunFlags(command: Command): Command {
  return command
    .option('--jobs <n>', 'the most cores to use (default: all)', count)
    .option('--quiet', 'show no progress');
}

export function withCorpusFlags(command: Command): Command {
  return withRunFlags(
    command
      .argument('<corpus>', CORPUS_ARGUMENT)
      .option('--noise-snr <dB>', "add white noise to all sound, this far below each recording's level", number)
      .option(...SEED_FLAG),
  );
}

export function withRecipeFlags(command: Command, fallback: string): Command {
  return command
    .option('--recipe <name>', `avic, sewa, robust or a JSON file (default: ${fallback})`)
    .option(...SET_FLAG)
    .option(...FACE_MODEL_FLAG);
}

export function withReportFlags(command: Command): Command {
  return command
    .option('--out <folder>', 'write results.json, CSV and LaTeX tables and report.html there')
    .option('--json', 'print the results as JSON in place of a table');
}

export function withExamples(command: Command, ...examples: readonly string[]): Command {
  const lines = examples.map((example) => `  ${example.includes('vocalburst ') ? '' : 'vocalburst '}${example}`);
  return command.addHelpText('after', `\n${examples.length > 1 ? 'Examples' : 'Example'}:\n${lines.join('\n')}`);
}
