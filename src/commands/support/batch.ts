// What the commands that work through many files share.

import { existsSync, statSync } from 'node:fs';
import * as z from 'zod';
import { UsageError } from '../../core/errors.js';
import type { Shard } from '../../pipeline/batch/shard.js';
import type { Cache } from '../../pipeline/cache/cache.js';
import { buildId } from '../../pipeline/cache/slots.js';
import { loadModel, modelPath } from '../../pipeline/model/file.js';
import type { Model } from '../../pipeline/model/model.js';
import type { RunOptions } from '../../pipeline/workspace.js';
import { type OptionChecks, path, shard } from './options.js';

export interface BatchOptions extends RunOptions {
  /** Files, folders or globs. */
  readonly inputs?: readonly string[];
  /** A text file with a further input on each line. */
  readonly list?: string;
  /** Does only this share of the inputs. */
  readonly shard?: Shard;
}

/** An input that could not be done. It spares the others. */
export interface Failure {
  readonly input: string;
  /** One line that names the input and the cause. */
  readonly failure: string;
}

export const BATCH_CHECKS: OptionChecks<BatchOptions> = {
  inputs: z.array(path).optional(),
  list: path.optional(),
  shard,
};

export function requireInputs(command: string, { inputs = [], list }: BatchOptions): readonly string[] {
  if (inputs.length === 0 && list === undefined) throw new UsageError(`${command} needs a file, a folder or a list.`);
  return inputs;
}

/** Endings that people give to one file of results, and hardly to a folder. */
const FILE_ENDING = /\.(csv|tsv|txt|jsonl?|xlsx?|npz|h5|hdf5|mat|pkl|htk|feather|gz|html|textgrid|eaf|vtt|rttm)$/i;

/** Refuses to take a file, or what was meant as one, for the folder of results. */
export function checkOutFolder(out: string | undefined, advice: string): void {
  if (out !== undefined && (existsSync(out) ? !statSync(out).isDirectory() : FILE_ENDING.test(out)))
    throw new UsageError(`${out}: is the name of a file. ${advice}`);
}

/** A model file and the fingerprint of its content. */
export interface ModelReference {
  readonly path: string;
  readonly fingerprint: string;
}

export async function modelReference(cache: Cache, name: string): Promise<ModelReference> {
  const file = modelPath(name);
  return { path: file, fingerprint: await cache.fingerprint(file) };
}

/** All that a batch's results depend on: the build and the settings, with each model's content in place of its path. */
export async function settingsKey(
  cache: Cache,
  settings: { readonly model?: ModelReference; readonly faceModel?: string },
): Promise<unknown> {
  const faceModel = settings.faceModel && (await cache.fingerprint(settings.faceModel));
  return [buildId(), { ...settings, model: settings.model?.fingerprint, faceModel }];
}

let last: { fingerprint: string; model: Model } | undefined;

/** Loads a batch's model once on each thread. */
export async function batchModel({ path, fingerprint }: ModelReference): Promise<Model> {
  if (last?.fingerprint !== fingerprint) last = { fingerprint, model: await loadModel(path) };
  return last.model;
}
