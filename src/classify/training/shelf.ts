import { sum } from '../../core/collections.js';
import type { Sequence } from './sequences.js';

/** Shared memory that no shard is using. It is kept, as threads are slow to let go of what they have seen. */
const free: SharedArrayBuffer[] = [];

/** Room to grow, so that the next shard will most likely fit too. */
const SPARE = 1.5;

/**
 * Copies of sequences in shared memory. Cloning them for a thread would leave the cores idle before each update;
 * this can be done while they work on the one before.
 */
export function shelve(sequences: readonly Sequence[]): Sequence[] {
  const bytes = sum(sequences.map(({ input }) => input.byteLength));
  const spare = free.pop();
  const buffer = spare && spare.byteLength >= bytes ? spare : new SharedArrayBuffer(Math.ceil(SPARE * bytes));
  let offset = 0;
  return sequences.map(({ rows, input, targets }) => {
    const shared = new Float32Array(buffer, offset, input.length);
    shared.set(input);
    offset += input.byteLength;
    // Cloning a view would clone all of the buffer behind it.
    return { rows, input: shared, targets: targets.slice() };
  });
}

/** Frees the memory of what `shelve` returned, once no thread reads it. */
export function release(shelved: readonly Sequence[]): void {
  free.push(shelved[0]!.input.buffer as SharedArrayBuffer);
}
