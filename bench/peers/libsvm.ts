// Data for comparisons with LIBSVM's command-line tools.
import { spawnSync } from 'node:child_process';
import { indices } from '../../src/core/collections.js';
import { Random } from '../../src/core/random.js';
import type { Tensor } from '../../src/core/tensor.js';

export interface Examples {
  readonly rows: Tensor;
  readonly labels: readonly number[];
}

export const hasLibsvm: boolean = spawnSync('svm-train').error === undefined;

/** Overlapping classes whose features are correlated, as functionals are. `seed` draws the examples, not the classes. */
export function syntheticExamples(count: number, width: number, classes: number, seed: number): Examples {
  const factors = Math.ceil(width / 10);
  const layout = new Random('classes');
  const centres = indices(classes).map(() => indices(width).map(() => (1.5 * layout.normal()) / Math.sqrt(width)));
  const random = new Random('examples', seed);
  const labels = indices(count).map((i) => (i < classes ? i : Math.floor(classes * random.uniform() ** 1.5)));
  const values = labels.flatMap((label) => {
    const shared = indices(factors).map(() => random.normal());
    return centres[label]!.map((centre, column) => centre + 0.6 * shared[column % factors]! + 0.8 * random.normal());
  });
  return { rows: { shape: [count, width], data: Float32Array.from(values) }, labels };
}

/** Examples in LIBSVM's text format. */
export function libsvmText({ rows, labels }: Examples): string {
  const width = rows.shape[1]!;
  const features = (row: number): string[] =>
    indices(width).map((column) => `${column + 1}:${rows.data[row * width + column]!.toPrecision(7)}`);
  return labels.map((label, row) => `${label} ${features(row).join(' ')}\n`).join('');
}
