import type { Task } from '../../core/tasks.js';
import type { InputSequence } from './execute.js';
import type { Plan } from './pass.js';
import { predictPlanned } from './predict.js';
import { outputCount } from './spec.js';

/** Pieces of a stream that are scored side by side. Each has `lead` frames of context before its own `size`. */
export interface Chunks {
  readonly plan: Plan;
  readonly size: number;
  readonly chunks: readonly (InputSequence & { readonly lead: number })[];
}

/** The logits of each chunk's own frames. */
export function scoreChunks({ plan, size, chunks }: Chunks): Float32Array[] {
  const outputs = outputCount(plan);
  return predictPlanned(plan, chunks).map((logits, index) => {
    const { lead } = chunks[index]!;
    return logits.subarray(lead * outputs, (lead + size) * outputs);
  });
}

export const CHUNKS_TASK: Task<Chunks, Float32Array[]> = { module: 'classify/network/chunks.js', run: scoreChunks };
