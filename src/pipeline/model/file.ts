import { existsSync } from 'node:fs';
import { mkdir, open, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../core/atomic-files.js';
import { fileError, InputError, UsageError } from '../../core/errors.js';
import { packagePath } from '../../core/package.js';
import type { Cache } from '../cache/cache.js';
import { decodeModel, encodeModel } from './format.js';
import type { Model } from './model.js';
import { isSafetensors } from './safetensors.js';

const MAX_MODEL_BYTES = 1e9;

/** The model that comes with the package. It reads forwards only, so it serves files and live streams alike. */
export const BUNDLED_MODEL = 'bundled';

/** The file of a model that is given by path, or by the name of the bundled one. */
export function modelPath(name: string): string {
  return name === BUNDLED_MODEL ? packagePath('models', `${name}.safetensors`) : name;
}

/** Reads and checks a model file, or the model named `bundled`. */
export async function loadModel(name: string): Promise<Model> {
  const path = modelPath(name);
  try {
    if ((await stat(path)).size > MAX_MODEL_BYTES) throw new InputError(`${path}: a model may have at most 1 GB.`);
    return decodeModel(await readFile(path), path);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** Refuses a path at which a model would replace anything but another model, or could not be written. */
export async function checkModelTarget(path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    if (!existsSync(path)) return;
    const file = await open(path);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(64)).finally(() => file.close());
    if (bytesRead > 0 && !(isSafetensors(buffer) && buffer.includes('vocalburst-model')))
      throw new UsageError(`${path}: is not a model, and will not be replaced by one. Choose another name.`);
  } catch (error) {
    throw fileError(path, error);
  }
}

/** Writes a model file: all of it, or nothing. */
export async function saveModel(model: Model, path: string): Promise<void> {
  await checkModelTarget(path);
  await writeAtomically(path, encodeModel(model));
}

/** The face model that a model was trained with, as a file that lasts for this run; absent for the built-in mesh. */
export async function faceModelOf({ faceModel }: Model, cache: Cache): Promise<string | undefined> {
  if (!faceModel) return undefined;
  const path = join(cache.runFolder, `${cache.key(faceModel)}.task`);
  cache.store.prepare(cache.runFolder);
  if (!existsSync(path)) await writeAtomically(path, faceModel);
  return path;
}
