import { createDescriptors, type DescriptorSet, descriptorColumns } from '../../audio/descriptors.js';
import { describeOnPool } from '../../audio/parallel.js';
import { createFrames, type Frames, joinFrames, type Stage, sliceFrames, through } from '../../core/frames.js';
import type { Pool } from '../../core/tasks.js';
import { concatenate } from '../../fusion/concatenate.js';

function createDescriptorTable(sets: readonly DescriptorSet[]): Stage<Float32Array, Frames> {
  const stages = sets.map(createDescriptors);
  let waiting = sets.map((set) => createFrames(descriptorColumns(set), 0));
  let from = 0;
  const common = (blocks: readonly Frames[]): Frames => {
    const held = waiting.map((frames, index) => joinFrames([frames, blocks[index]!]));
    const range = { from, to: from + Math.min(...held.map(({ rows }) => rows)) };
    from = range.to;
    waiting = held.map((frames) => sliceFrames(frames, { from, to: Number.POSITIVE_INFINITY }));
    return concatenate(held.map((frames) => sliceFrames(frames, range)));
  };
  return {
    push: (samples) => common(stages.map((stage) => stage.push(samples))),
    flush: () => common(stages.map((stage) => stage.flush())),
  };
}

/** Descriptor sets side by side, for the frames that all of them have. A single set is spread over the pool. */
export function describeSets(
  samples: AsyncIterable<Float32Array>,
  sets: readonly DescriptorSet[],
  pool?: Pool,
): AsyncGenerator<Frames> {
  if (sets.length > 1) return through(samples, createDescriptorTable(sets));
  return pool ? describeOnPool(samples, sets[0]!, pool) : through(samples, createDescriptors(sets[0]!));
}
