// Decodes a recording into the cache. Nothing here depends on a model, so all models of a run share the result.
import type { DescriptorSet } from '../../audio/descriptors.js';
import { createLevels } from '../../audio/levels.js';
import { FRAME_RATE, PICTURE_RATE, SAMPLE_RATE, through } from '../../core/frames.js';
import type { Task } from '../../core/tasks.js';
import { MissingStreamError } from '../../media/errors.js';
import { readSamples } from '../../media/samples.js';
import type { PatchOptions } from '../../video/patch.js';
import { Cache, type CacheSettings } from '../cache/cache.js';
import { cachedFrames, openFrames } from '../cache/frames.js';
import type { TrackedRecording } from '../faces/stored.js';
import { type Variant, variantKey, variantSamples, variantSpeed } from './variants.js';
import { type Samples, voiceFrames } from './voice.js';

/** Raise it when the same sound and settings give other rows. */
const REVISION = 1;
/** Sound up to this length stays in memory between its uses, and is decoded once: 19 MB. */
const REMEMBERED_SAMPLES = 300 * SAMPLE_RATE;

/** Where a recording's sound and picture are. */
export interface Source {
  readonly file: string;
  readonly channel?: number;
  /** The file with the picture, where that is not `file`. */
  readonly video?: string;
}

/** What to measure. */
export interface Needs {
  readonly voice?: DescriptorSet;
  readonly faces?: { readonly patches: readonly PatchOptions[]; readonly faceModel?: string };
}

/** The cache entries of one variant of a recording. Plain data. */
export interface Prepared {
  readonly source: Source;
  readonly fingerprint: string;
  /** The length in audio frames. */
  readonly rows: number;
  /** How many times faster than the recording this variant plays. */
  readonly speed: number;
  /** The key of the undegraded sound's levels; absent when there is no sound. */
  readonly levels?: string;
  /** The key of the descriptors, if they were needed and there is sound. */
  readonly voice?: string;
  /** Absent when faces were not needed or there is no picture. */
  readonly tracked?: TrackedRecording;
}

export interface PrepareRequest {
  readonly source: Source;
  readonly needs: Needs;
  readonly variants: readonly Variant[];
  readonly cache: CacheSettings;
}

/** A stream that can be read many times. */
function replayable(open: () => Samples): () => Samples {
  let remembered: Float32Array[] | undefined;
  return async function* () {
    if (remembered) return yield* remembered;
    let blocks: Float32Array[] | undefined = [];
    let length = 0;
    for await (const block of open()) {
      length += block.length;
      if (length > REMEMBERED_SAMPLES) blocks = undefined;
      blocks?.push(block);
      yield block;
    }
    remembered = blocks;
  };
}

async function unlessMissing<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof MissingStreamError) return undefined;
    throw error;
  }
}

async function trackFaces(
  { source, needs }: PrepareRequest,
  cache: Cache,
  signal?: AbortSignal,
): Promise<TrackedRecording | undefined> {
  if (!needs.faces) return undefined;
  const { trackRecording } = await import('../faces/track.js');
  return unlessMissing(trackRecording(source.video ?? source.file, { ...needs.faces, cache, signal }));
}

/** Measures a recording, or finds it measured, once for each variant. */
export async function prepareRecording(request: PrepareRequest, signal?: AbortSignal): Promise<Prepared[]> {
  const { source, needs, variants } = request;
  const cache = new Cache(request.cache);
  const fingerprint = await cache.fingerprint(source.file);
  const sound = `${fingerprint}:${source.channel ?? 'mix'}`;
  const samples = replayable(() => readSamples(source.file, { channel: source.channel, signal }));
  const levels = cache.key('levels', REVISION, sound);
  const heard = await unlessMissing(cachedFrames(cache, levels, () => through(samples(), createLevels())));
  const tracked = await trackFaces(request, cache, signal);
  const seen = ((tracked?.frames ?? 0) * FRAME_RATE) / PICTURE_RATE;
  const common = { source, fingerprint, tracked, levels: heard && levels, rows: heard?.rows ?? seen, speed: 1 };
  const set = needs.voice;
  if (!heard || !set) return variants.map(() => common);
  const prepared: Prepared[] = [];
  for (const variant of variants) {
    const voice = cache.key('voice', REVISION, sound, set, variantKey(variant));
    const { rows } = await cachedFrames(cache, voice, () =>
      voiceFrames(variantSamples(samples, variant, sound, signal), set),
    );
    prepared.push({ ...common, voice, rows, speed: variantSpeed(variant, sound) });
  }
  return prepared;
}

export const prepareTask: Task<PrepareRequest, Prepared[]> = {
  module: 'pipeline/features/prepare.js',
  run: prepareRecording,
};

/** Each frame's level in decibels, before any degradation; none for a recording without sound. */
export function levelsOf(cache: Cache, { levels }: Prepared): Float32Array {
  return levels === undefined ? new Float32Array() : openFrames(cache, levels)!.read().data;
}
