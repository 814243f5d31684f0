import * as z from 'zod';
import { writeAtomically } from '../core/atomic-files.js';
import { loadModel } from '../pipeline/model/file.js';
import { modelToOnnx } from '../pipeline/model/onnx.js';
import { checkOptions, path } from './support/options.js';

export interface ExportOptions {
  /** A model file, or `bundled`. */
  readonly model: string;
  /** The file to write. Its name ends in `.onnx`. */
  readonly out: string;
}

/** Writes a model's z-scores and network as ONNX. This is the command `export`. */
export async function exportModel(options: ExportOptions): Promise<void> {
  checkOptions('export', options, { model: path, out: z.string().regex(/\.onnx$/i, 'its name must end in .onnx') });
  await writeAtomically(options.out, modelToOnnx(await loadModel(options.model), options.model));
}
