// Finds the events of one recording.
import { createEventDecoder } from '../../classify/decoding/decoder.js';
import { InputError } from '../../core/errors.js';
import type { VocalEvent } from '../../core/events.js';
import { FRAME_RATE, splitRange } from '../../core/frames.js';
import { Applier, posteriorColumns } from '../applying/posteriors.js';
import type { Cache } from '../cache/cache.js';
import { cachedFrames, openFrames, type StoredFrames } from '../cache/frames.js';
import { buildId } from '../cache/values.js';
import { openTracks } from '../faces/open.js';
import { castRecording } from '../features/casting.js';
import { prepareRecording } from '../features/prepare.js';
import { needsOf } from '../features/reader.js';
import { faceModelOf } from '../model/file.js';
import type { Model } from '../model/model.js';
import type { Detection } from './detection.js';

export interface Detector {
  readonly model: Model;
  /** Stands for the model's content. */
  readonly modelKey: string;
  readonly sensitivity?: number;
  readonly audioOnly?: boolean;
}

function decode({ model, sensitivity }: Detector, posteriors: StoredFrames): VocalEvent[] {
  const decoder = createEventDecoder(model.decoder, { sensitivity });
  const blocks = splitRange({ from: 0, to: posteriors.rows }, 60 * FRAME_RATE);
  return [...blocks.flatMap((range) => decoder.push(posteriors.read(range))), ...decoder.flush()];
}

export async function detectRecording(
  file: string,
  detector: Detector,
  cache: Cache,
  signal?: AbortSignal,
): Promise<Detection> {
  const { model, modelKey, audioOnly } = detector;
  const wanted = needsOf([model.recipe], await faceModelOf(model, cache));
  const needs = audioOnly ? { voice: wanted.voice } : wanted;
  const source = { file };
  const prepared = (await prepareRecording({ source, needs, variants: [[]], cache: cache.options }, signal))[0]!;
  const { voice, tracked, levels } = prepared;
  const seen = (tracked?.participants.length ?? 0) > 0;
  const missing = [...(needs.voice && !voice ? ['sound'] : []), ...(needs.faces && !seen ? ['face'] : [])];
  if (!voice && !seen)
    throw new InputError(`${file}: has no ${missing.join(' and no ') || 'sound'}, so the model has nothing to go by.`);
  const turns = await castRecording(cache, prepared);
  const key = cache.key('posteriors', buildId(), modelKey, voice, levels, tracked?.keys, turns);
  const posteriors = await cachedFrames(cache, key, () => new Applier(cache, model).posteriors(prepared, turns));
  return {
    input: file,
    media: file,
    duration: prepared.rows / FRAME_RATE,
    classes: posteriorColumns(model).slice(1),
    events: decode(detector, posteriors),
    participants: tracked?.participants.map(({ id }) => id) ?? [],
    tracks: tracked && openTracks(cache, tracked),
    voices: [{ source, posteriors, levels: levels === undefined ? undefined : openFrames(cache, levels) }],
    notes: missing.map((part) => `${file}: has no ${part}; the model worked without it.`),
  };
}
