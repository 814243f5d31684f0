import * as z from 'zod';
import { InputError } from '../../core/errors.js';
import type { Tensors } from '../../core/tensor.js';
import type { Vectors } from './optimisers.js';

const epochSchema = z.object({
  /** Counts from 1. */
  epoch: z.int(),
  /** The weighted mean over the training frames, as they were met during the epoch. */
  loss: z.number(),
  validation: z.number().optional(),
});

const progressSchema = z.object({
  version: z.literal(1),
  history: z.array(epochSchema),
  bestEpoch: z.int(),
  updates: z.int(),
  /** The loss of the first batch. */
  firstLoss: z.number(),
});

export type EpochRecord = z.output<typeof epochSchema>;

/** A run between two epochs, as plain data: JSON and tensors. */
export interface Checkpoint {
  readonly progress: unknown;
  readonly tensors: Tensors;
}

/** Where a run keeps its latest checkpoint. The caller ties it to the data and options of that run. */
export interface CheckpointStore {
  load(): Checkpoint | undefined | Promise<Checkpoint | undefined>;
  save(checkpoint: Checkpoint): void | Promise<void>;
}

/** All that a run carries from one epoch to the next. Random numbers depend on the epoch alone and need no state. */
export interface State {
  readonly progress: z.output<typeof progressSchema>;
  readonly vectors: Vectors & { readonly average: Float32Array; readonly best: Float32Array };
}

export function initialState(weights: Float32Array): State {
  const zeros = (): Float32Array => new Float32Array(weights.length);
  return {
    progress: { version: 1, history: [], bestEpoch: 0, updates: 0, firstLoss: 0 },
    vectors: { weights, direction: zeros(), scale: zeros(), average: weights.slice(), best: weights.slice() },
  };
}

export function toCheckpoint({ progress, vectors }: State): Checkpoint {
  const tensors = Object.entries(vectors).map(([name, data]) => [name, { shape: [data.length], data: data.slice() }]);
  return { progress: structuredClone(progress), tensors: Object.fromEntries(tensors) };
}

/** The state that a checkpoint holds, in the vectors of a new run of the same network. */
export function restore({ vectors }: State, checkpoint: Checkpoint): State {
  const progress = progressSchema.safeParse(checkpoint.progress).data;
  const entries = Object.entries(vectors);
  if (!progress || entries.some(([name, vector]) => checkpoint.tensors[name]?.data.length !== vector.length)) {
    throw new InputError('the checkpoint is of another network or version; clear it and train again');
  }
  for (const [name, vector] of entries) vector.set(checkpoint.tensors[name]!.data);
  return { progress, vectors };
}
