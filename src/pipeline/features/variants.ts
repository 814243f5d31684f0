// Degraded versions of a recording's sound: added noise for an experiment, or a copy for augmentation.

import { degrade, speedOf } from '../../audio/degrade/degrade.js';
import { type Degradation, degradationSchema } from '../../audio/degrade/schema.js';
import { rmsLevel } from '../../audio/levels.js';
import { collect } from '../../core/collections.js';
import type { Samples } from '../../core/frames.js';
import type { Seconds } from '../../core/interval.js';
import { Random } from '../../core/random.js';
import { joinFloats } from '../../core/typed-arrays.js';
import { readSamples } from '../../media/samples.js';
import type { Cache } from '../cache/cache.js';

/** Files to mix in or convolve with, by the name that a degradation gives them. */
export interface Sounds {
  readonly files: Readonly<Record<string, readonly string[]>>;
  /** Stands for their content. */
  readonly key: string;
}

export interface Treatment {
  readonly degradation: Degradation;
  /** With the recording's content, these decide its random numbers. */
  readonly keys: readonly (string | number)[];
  readonly sounds?: Sounds;
}

/** Treatments that are applied in turn; none for the sound as it is. */
export type Variant = readonly Treatment[];

/** Only this much of each sound is used, as all of them are held in memory. */
const LONGEST_SOUND: Seconds = 60;

/** White noise at this many decibels below each recording's level, if any is asked for. */
export function whiteNoise(snr: number | undefined, seed: number): Variant {
  if (snr === undefined) return [];
  return [{ degradation: degradationSchema.parse([{ kind: 'noise', snr }]), keys: [seed, 'noise'] }];
}

export async function soundsOf(cache: Cache, files: Sounds['files']): Promise<Sounds> {
  const contents: string[] = [];
  for (const file of Object.values(files).flat()) contents.push(await cache.fingerprint(file));
  const counts = Object.entries(files).map(([name, list]) => [name, list.length]);
  return { files, key: cache.key(counts, contents) };
}

/** What a variant's result depends on, without paths. */
export function variantKey(variant: Variant): unknown {
  return variant.map(({ degradation, keys, sounds }) => [degradation, keys, sounds?.key]);
}

let loaded: { key: string; samples: Record<string, Float32Array[]> } | undefined;

async function loadSounds({ files, key }: Sounds, signal?: AbortSignal): Promise<Record<string, Float32Array[]>> {
  if (loaded?.key === key) return loaded.samples;
  const samples: Record<string, Float32Array[]> = {};
  for (const [name, list] of Object.entries(files)) {
    samples[name] = [];
    for (const file of list) {
      const blocks = await collect(readSamples(file, { span: { start: 0, end: LONGEST_SOUND }, signal }));
      samples[name].push(joinFloats(blocks));
    }
  }
  loaded = { key, samples };
  return samples;
}

/** How many times faster a variant plays. `sound` names the recording's content. */
export function variantSpeed(variant: Variant, sound: string): number {
  return variant.reduce((speed, { degradation, keys }) => speed * speedOf(degradation, new Random(...keys, sound)), 1);
}

/** A variant's samples. Noise levels are relative to the whole undegraded recording, so `samples` is read twice. */
export async function* variantSamples(
  samples: () => Samples,
  variant: Variant,
  sound: string,
  signal?: AbortSignal,
): AsyncGenerator<Float32Array> {
  const level = variant.length > 0 ? await rmsLevel(samples()) : 0;
  let output = samples();
  for (const { degradation, keys, sounds } of variant) {
    const random = new Random(...keys, sound);
    output = degrade(output, degradation, {
      level,
      random,
      sounds: sounds && (await loadSounds(sounds, signal)),
      signal,
    });
  }
  yield* output;
}
