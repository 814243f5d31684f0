import type { VocalEvent } from '../core/events.js';
import { FRAME_RATE, splitRange } from '../core/frames.js';
import type { Task } from '../core/tasks.js';
import type { BatchJob } from '../pipeline/batch/batch.js';
import { Cache } from '../pipeline/cache/cache.js';
import type { StoredFrames } from '../pipeline/cache/frames.js';
import { type Detector, detectRecording } from '../pipeline/detection/recording.js';
import { blockOf, type FeatureBlock, type FeatureTable } from '../pipeline/extraction/table.js';
import { EVENT_FORMATS, type EventFormat } from '../report/events/formats.js';
import { FEATURE_FORMATS } from '../report/features/formats.js';
import { batchModel, type ModelReference } from './batch.js';

export interface DetectSettings extends Pick<Detector, 'sensitivity' | 'audioOnly'> {
  readonly model: ModelReference;
  readonly formats: readonly EventFormat[];
  readonly posteriors: boolean;
  /** The user's ELAN file for each input's path. */
  readonly eafs?: ReadonlyMap<string, string>;
}

export interface DetectOutput {
  readonly events: readonly VocalEvent[];
  readonly notes: readonly string[];
}

function posteriorTable(posteriors: StoredFrames): FeatureTable {
  function* blocks(): Generator<FeatureBlock> {
    for (const range of splitRange({ from: 0, to: posteriors.rows }, 60 * FRAME_RATE))
      yield blockOf(posteriors.read(range));
  }
  return { columns: posteriors.columns, blocks: blocks() };
}

/** Detects in one input of a batch and writes its files. */
export async function detectJob(
  { input, settings, cache, stem, out = '.' }: BatchJob<DetectSettings>,
  signal?: AbortSignal,
): Promise<DetectOutput> {
  const detector = { ...settings, model: await batchModel(settings.model), modelKey: settings.model.fingerprint };
  const detection = await detectRecording(input.path, detector, new Cache(cache), signal);
  const destination = { stem, folder: out, cache: new Cache(cache), eaf: settings.eafs?.get(input.path), signal };
  for (const format of settings.formats) await EVENT_FORMATS[format].write(detection, destination);
  if (settings.posteriors)
    await FEATURE_FORMATS.csv(posteriorTable(detection.voices[0]!.posteriors), `${stem}.posteriors.csv`);
  return { events: detection.events, notes: detection.notes };
}

export const detectTask: Task<BatchJob<DetectSettings>, DetectOutput> = {
  module: 'commands/detect-job.js',
  run: detectJob,
};
