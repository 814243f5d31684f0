import type { Frames, Stage } from '../core/frames.js';
import { audioSet } from './audio-set.js';
import { compareSet } from './compare-set.js';
import { createStage, type DescriptorDefinition } from './framing.js';
import { melSet } from './mel-set.js';

export const DESCRIPTOR_SETS = ['audio', 'compare', 'mel'] as const;
export type DescriptorSet = (typeof DESCRIPTOR_SETS)[number];

const DEFINITIONS: Record<DescriptorSet, DescriptorDefinition<unknown>> = {
  audio: audioSet,
  compare: compareSet,
  mel: melSet,
};

export function definitionOf(set: DescriptorSet): DescriptorDefinition<unknown> {
  return DEFINITIONS[set];
}

export function descriptorColumns(set: DescriptorSet): readonly string[] {
  return DEFINITIONS[set].columns;
}

/** Turns one recording's samples into rows. The rows do not depend on how the samples are cut into blocks. */
export function createDescriptors(set: DescriptorSet): Stage<Float32Array, Frames> {
  return createStage(DEFINITIONS[set]);
}
