import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { InputError } from '../core/errors.js';
import { packagePath } from '../core/package.js';
import { demand, isTflite } from '../kernels/graph/tflite.js';

const MAX_MODEL_MIB = 64;
const MAX_MODEL_BYTES = MAX_MODEL_MIB * 2 ** 20;
const MESH_IN_TASK = 'face_landmarks_detector.tflite';

/** One of the MediaPipe models that the build puts in the package. */
export function bundledFaceModel(name: 'detector' | 'mesh'): Uint8Array {
  return readFileSync(packagePath('dist', 'faces', `${name}.tflite`));
}

/** The mesh in a user's `.tflite` or `.task` file. An unusable file throws an `InputError` that reads "it …". */
export function readMeshModel(path: string): Uint8Array {
  const stats = statSync(path);
  demand(stats.isFile(), 'is not a file');
  demand(stats.size <= MAX_MODEL_BYTES, `is larger than ${MAX_MODEL_MIB} MiB`);
  const file = readFileSync(path);
  return isTflite(file) ? file : meshInTask(file);
}

/** A MediaPipe task is a ZIP archive of models. */
function meshInTask(file: Uint8Array): Uint8Array {
  const { unzipSync }: typeof import('fflate') = createRequire(import.meta.url)('fflate');
  let models: Record<string, Uint8Array>;
  try {
    models = unzipSync(file, {
      filter: (entry) => entry.name === MESH_IN_TASK && entry.originalSize <= MAX_MODEL_BYTES,
    });
  } catch (error) {
    throw new InputError('it is neither a TFLite model nor a whole MediaPipe task', { cause: error });
  }
  demand(models[MESH_IN_TASK], `holds no ${MESH_IN_TASK} of up to ${MAX_MODEL_MIB} MiB`);
  return models[MESH_IN_TASK];
}
