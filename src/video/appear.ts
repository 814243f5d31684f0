import * as z from 'zod';
import { indices } from '../core/collections.js';
import { type Frames, mapValidRows, validRows } from '../core/frames.js';
import type { Random } from '../core/random.js';
import type { Tensors } from '../core/tensor.js';
import { type Matrix, multiply } from '../kernels/matrix.js';
import { type Basis, basisFrom, requireFaces } from './basis.js';
import { type PatchOptions, patchSchema } from './patch.js';
import { centre, randomizedPca } from './randomized-pca.js';

export const appearSchema = z
  .strictObject({
    patch: patchSchema.prefault({}).describe('The part of the face that is cut out, and how'),
    values: z
      .enum(['orientations', 'intensities'])
      .default('orientations')
      .describe(
        "orientations: the cosine and sine of each pixel's gradient; intensities: grey values, z-scored in each patch",
      ),
    count: z.int().min(1).max(256).default(30).describe('How many principal components to keep'),
    sample: z
      .int()
      .min(2)
      .max(100_000)
      .default(8000)
      .describe('The components are fitted to at most this many frames, drawn at random'),
  })
  .refine((options) => options.count <= appearWidth(options), {
    error: 'Appear cannot keep more components than its patch has values',
  });

export type AppearOptions = z.output<typeof appearSchema>;

type Pixels = Float32Array | Uint8Array;

/** Patches embedded at a time: enough to keep the matrix product efficient, and 8 MB at the paper's size. */
const BLOCK_ROWS = 256;

function appearWidth({ patch, values }: { patch: PatchOptions; values: string }): number {
  return patch.size ** 2 * (values === 'orientations' ? 2 : 1);
}

export function appearColumns({ count }: AppearOptions): string[] {
  return indices(count).map((index) => `appear_${index + 1}`);
}

/** The Appear basis among a model file's tensors. */
export function appearBasisFrom(tensors: Tensors, options: AppearOptions): Basis {
  return basisFrom(tensors, options.count, appearWidth(options));
}

/** Every pixel's cos φ, then every pixel's sin φ, from central differences. A flat spot has no direction: both are 0. */
function embedOrientations(pixels: Pixels, size: number, output: Float32Array): void {
  for (let y = 0; y < size; y++) {
    const up = y > 0 ? size : 0;
    const down = y < size - 1 ? size : 0;
    for (let x = 0, at = y * size; x < size; x++, at++) {
      const left = x > 0 ? 1 : 0;
      const right = x < size - 1 ? 1 : 0;
      const dx = (pixels[at + right]! - pixels[at - left]!) * (3 - left - right);
      const dy = (pixels[at + down]! - pixels[at - up]!) * (up === down ? 1 : 2);
      const scale = 1 / Math.sqrt(dx * dx + dy * dy + 1e-12);
      output[at] = dx * scale;
      output[at + size * size] = dy * scale;
    }
  }
}

function embedIntensities(pixels: Pixels, size: number, output: Float32Array): void {
  const count = size * size;
  let total = 0;
  let squares = 0;
  for (let i = 0; i < count; i++) {
    total += pixels[i]!;
    squares += pixels[i]! * pixels[i]!;
  }
  const mean = total / count;
  // The floor of one grey level keeps a blank patch from being blown up into noise.
  const scale = 1 / Math.sqrt(Math.max(1, squares / count - mean * mean));
  for (let i = 0; i < count; i++) output[i] = (pixels[i]! - mean) * scale;
}

/** The embedded patches, a block at a time. Each block overwrites the last. */
function* embedded(patches: readonly Pixels[], options: AppearOptions): Generator<Matrix> {
  const embed = options.values === 'orientations' ? embedOrientations : embedIntensities;
  const columns = appearWidth(options);
  const data = new Float32Array(Math.min(BLOCK_ROWS, patches.length) * columns);
  for (let first = 0; first < patches.length; first += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, patches.length - first);
    for (let row = 0; row < rows; row++) embed(patches[first + row]!, options.patch.size, data.subarray(row * columns));
    yield { rows, columns, data: data.subarray(0, rows * columns) };
  }
}

/** A uniform sample of at most `size` rows from a stream of any length (reservoir sampling), as bytes. */
function samplePatches(rows: Iterable<Float32Array>, size: number, random: Random): Uint8Array[] {
  const sample: Uint8Array[] = [];
  let seen = 0;
  for (const row of rows) {
    if (++seen <= size) sample.push(new Uint8Array(row));
    else sample[random.integer(seen)]?.set(row);
  }
  return sample;
}

/** Fits the principal components of the patches, which are read once. Memory is bounded by `options.sample`. */
export async function fitAppear(patches: Iterable<Frames>, options: AppearOptions, random: Random): Promise<Basis> {
  const sample = samplePatches(validRows(patches), options.sample, random.fork('sample'));
  requireFaces(sample.length, 'Appear');
  return randomizedPca(() => embedded(sample, options), appearWidth(options), options.count, random.fork('start'));
}

/** Each patch's place along the components. */
export function projectAppear(basis: Basis, patches: Frames, options: AppearOptions): Frames {
  const components = { rows: options.count, columns: appearWidth(options), data: basis.components.data };
  const scores: Float32Array[] = [];
  for (const block of embedded([...validRows([patches])], options)) {
    const { data } = multiply(centre(block, basis.mean.data), components, { transposeB: true });
    for (let row = 0; row < block.rows; row++)
      scores.push(data.subarray(row * options.count, (row + 1) * options.count));
  }
  let next = 0;
  return mapValidRows(patches, appearColumns(options), (_, output) => output.set(scores[next++]!));
}
