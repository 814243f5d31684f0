import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { UnzipFileInfo } from 'fflate';
import { InputError } from '../core/errors.js';
import { packagePath } from '../core/package.js';
import { compileGraph } from '../kernels/graph/compile.js';
import type { Program } from '../kernels/graph/graph.js';
import { demand, isTflite } from '../kernels/graph/tflite.js';
import { currentVariant, type Variant } from '../kernels/variant.js';

const MAX_MODEL_MIB = 64;
const MAX_MODEL_BYTES = MAX_MODEL_MIB * 2 ** 20;
const MAX_TASK_ENTRIES = 32;
const MESH_IN_TASK = 'face_landmarks_detector.tflite';

export const FACE_MODELS = ['detector', 'mesh'] as const;
export type FaceModelName = (typeof FACE_MODELS)[number];

/** A face model gives positions and then scores. Any further outputs are left out. */
export function compileFaceModel(file: Uint8Array, variant: Variant = currentVariant()): Program {
  return compileGraph(file, 2, variant);
}

/** Where the build puts the parts of a compiled model. Only the code differs between variants. */
export function bundledFiles(name: FaceModelName, variant: Variant): Record<keyof Program, string> {
  const stem = packagePath('dist', 'faces', name);
  return { code: `${stem}.${variant}.wasm`, constants: `${stem}.bin`, layout: `${stem}.json` };
}

export function bundledFaceModel(name: FaceModelName): Program {
  const { code, constants, layout } = bundledFiles(name, currentVariant());
  return {
    code: readFileSync(code),
    constants: readFileSync(constants),
    layout: JSON.parse(readFileSync(layout, 'utf8')),
  };
}

/** The mesh in a user's `.tflite` or `.task` file. An unusable file throws an `InputError` that reads "it …". */
export function readMeshModel(path: string): Program {
  const stats = statSync(path);
  demand(stats.isFile(), 'is not a file');
  demand(stats.size <= MAX_MODEL_BYTES, `is larger than ${MAX_MODEL_MIB} MiB`);
  const file = readFileSync(path);
  return compileFaceModel(isTflite(file) ? file : meshInTask(file));
}

/** A MediaPipe task is a ZIP archive of models. */
function meshInTask(file: Uint8Array): Uint8Array {
  const { unzipSync }: typeof import('fflate') = createRequire(import.meta.url)('fflate');
  let entries = 0;
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean => {
    // A damaged directory may claim billions of entries.
    if (++entries > MAX_TASK_ENTRIES) throw new RangeError('too many entries');
    return name === MESH_IN_TASK && originalSize <= MAX_MODEL_BYTES;
  };
  let models: Record<string, Uint8Array>;
  try {
    models = unzipSync(file, { filter });
  } catch (error) {
    throw new InputError('it is neither a TFLite model nor a whole MediaPipe task', { cause: error });
  }
  demand(models[MESH_IN_TASK], `holds no ${MESH_IN_TASK} of up to ${MAX_MODEL_MIB} MiB`);
  return models[MESH_IN_TASK];
}
