import { createHash } from 'node:crypto';
import { distinct } from '../../core/collections.js';
import { speakersOf } from '../../corpus/corpus.js';
import type { Item } from '../training/items.js';
import type { Provenance } from './model.js';

function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 10);
}

export function provenanceOf(items: readonly Item[], seed: number, inherited?: Provenance): Provenance {
  const hashes = (texts: string[], before: readonly string[] = []): string[] =>
    distinct([...before, ...texts.map(shortHash)]).sort();
  return {
    seed,
    recordings: hashes(
      items.map(({ prepared }) => prepared.fingerprint),
      inherited?.recordings,
    ),
    speakers: hashes(speakersOf(items.map(({ recording }) => recording)), inherited?.speakers),
  };
}

/** A test of whether a fingerprint, or a speaker's name, is among those that a model learnt from. */
export function among(hashes: readonly string[]): (text: string) => boolean {
  const known = new Set(hashes);
  return (text) => known.has(shortHash(text));
}
