import { toOnnx } from '../../classify/onnx/export.js';
import { InputError } from '../../core/errors.js';
import { inputColumns, inputWidths } from '../features/fuse.js';
import { networkOf } from '../inference/posteriors.js';
import type { Model } from './model.js';

/** A model's z-scores and network as ONNX. Its metadata names the input columns and the classes. */
export function modelToOnnx(model: Model, name: string): Uint8Array {
  const network = networkOf(model);
  if (!network) throw new InputError(`${name}: holds an SVM, and only networks are exported.`);
  const { recipe, classes, moments } = model;
  // A stream's presence column passes unchanged.
  const perInput = (value: (stream: number, column: number) => number): Float32Array =>
    Float32Array.from(
      inputWidths(recipe).flatMap((width, stream) =>
        Array.from({ length: width }, (_, column) => value(stream, column)),
      ),
    );
  const normalisation = {
    mean: perInput((stream, column) => moments[stream]!.mean[column] ?? 0),
    deviation: perInput((stream, column) => 1 / (moments[stream]!.scale[column] ?? 1)),
  };
  const metadata = { classes, columns: inputColumns(recipe), recipe };
  const texts = Object.entries(metadata).map(([key, value]) => [key, JSON.stringify(value)]);
  return toOnnx(network, { normalisation, metadata: Object.fromEntries(texts) });
}
