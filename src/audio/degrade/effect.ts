import type { Stage } from '../../core/frames.js';

/** One step of a degradation. It never changes its input, and its output does not depend on the sizes of the blocks. */
export type Effect = Stage<Float32Array, Float32Array>;

/** An effect that holds nothing back. `change` works in place, on a copy of each block. */
export function blockByBlock(change: (samples: Float32Array) => void): Effect {
  return {
    push(samples: Float32Array): Float32Array {
      const copy = samples.slice();
      change(copy);
      return copy;
    },
    flush: () => new Float32Array(0),
  };
}
