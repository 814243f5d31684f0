// Where the cache keeps what was measured on a recording's sound.
import type { DescriptorSet } from '../../audio/descriptors.js';
import type { Cache } from '../cache/cache.js';
import { type Variant, variantKey } from './variants.js';

/** Raise it when the same sound and settings give other rows. */
const REVISION = 1;

/** Names the sound of one channel of a file, or of their mix. */
export function contentOf(fingerprint: string, channel?: number): string {
  return `${fingerprint}:${channel ?? 'mix'}`;
}

export function voiceKey(cache: Cache, content: string, set: DescriptorSet, variant: Variant): string {
  return cache.key('voice', REVISION, content, set, variantKey(variant));
}

export function levelKeys(cache: Cache, content: string): { levels: string; channels: string } {
  return { levels: cache.key('levels', REVISION, content), channels: cache.key('channel levels', REVISION, content) };
}
