import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const OUTPUT = 'dist/faces';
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

/** Takes MediaPipe's detector and mesh out of Google's packages, so that users need not install those. */
export function extractFaceWeights(): void {
  mkdirSync(OUTPUT, { recursive: true });
  copyFileSync(resolve('@mediapipe/face_detection/face_detection_full_range.tflite'), join(OUTPUT, 'detector.tflite'));
  writeFileSync(join(OUTPUT, 'mesh.tflite'), packedAsset('face_landmark.tflite'));
}
