import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { VARIANTS } from '../../src/kernels/variant.js';
import { bundledFiles, compileFaceModel, FACE_MODELS, type FaceModelName } from '../../src/video/face-models.js';

const { resolve } = createRequire(import.meta.url);

/** One file of the mesh package's archive, whose index is in the script that loads it. */
function packedAsset(name: string): Buffer {
  const stem = '@mediapipe/face_mesh/face_mesh_solution_packed_assets';
  const index = /loadPackage\((\{"files".*\})\);/.exec(readFileSync(resolve(`${stem}_loader.js`), 'utf8'));
  const files: { filename: string; start: number; end: number }[] = index ? JSON.parse(index[1]!).files : [];
  const entry = files.find(({ filename }) => filename.endsWith(`/${name}`));
  if (!entry) throw new Error(`@mediapipe/face_mesh does not list ${name}`);
  return readFileSync(resolve(`${stem}.data`)).subarray(entry.start, entry.end);
}

/** A TFLite file out of Google's npm packages. */
export function mediaPipeModel(name: FaceModelName): Buffer {
  if (name === 'mesh') return packedAsset('face_landmark.tflite');
  return readFileSync(resolve('@mediapipe/face_detection/face_detection_full_range.tflite'));
}

/** Compiles MediaPipe's detector and mesh into the package, so that users need neither those packages nor the wait. */
export function buildFaceModels(): void {
  for (const name of FACE_MODELS) {
    for (const variant of VARIANTS) {
      const program = compileFaceModel(mediaPipeModel(name), variant);
      const files = bundledFiles(name, variant);
      mkdirSync(dirname(files.code), { recursive: true });
      writeFileSync(files.code, program.code);
      writeFileSync(files.constants, program.constants);
      writeFileSync(files.layout, JSON.stringify(program.layout));
    }
  }
}
