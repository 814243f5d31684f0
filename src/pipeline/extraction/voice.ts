import { createDescriptors, type DescriptorSet, descriptorColumns } from '../../audio/descriptors.js';
import { createFrames, type Frames, joinFrames, type Stage, sliceFrames } from '../../core/frames.js';
import { concatenate } from '../../fusion/concatenate.js';

/** Several descriptor sets side by side, for the frames that all of them have. */
export function createDescriptorTable(sets: readonly DescriptorSet[]): Stage<Float32Array, Frames> {
  const stages = sets.map(createDescriptors);
  if (stages.length === 1) return stages[0]!;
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
