import type { VocalEvent } from '../../core/events.js';
import type { Task } from '../../core/tasks.js';
import type { BatchJob } from '../../pipeline/batch/batch.js';
import { Cache } from '../../pipeline/cache/cache.js';
import { type CallOptions, detectCall } from '../../pipeline/detection/call.js';
import { posteriorTable } from '../../pipeline/detection/posterior-table.js';
import { createPool } from '../../pipeline/pool/pool.js';
import { EVENT_FORMATS, type EventFormat } from '../../report/events/formats.js';
import { FEATURE_FORMATS } from '../../report/features/formats.js';
import { batchModel, type ModelReference } from './batch.js';

export interface DetectSettings extends CallOptions {
  readonly sensitivity?: number;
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

/** Detects in one input of a batch and writes its files. */
export async function detectJob(job: BatchJob<DetectSettings>, signal?: AbortSignal): Promise<DetectOutput> {
  const { input, settings, stem, decoded, out = '.', pool = createPool(1) } = job;
  const cache = new Cache(job.cache);
  const detector = { ...settings, model: await batchModel(settings.model), modelKey: settings.model.fingerprint };
  const detection = await detectCall({ cache, pool, decoded, signal }, input, detector);
  const destination = { stem, folder: out, cache, eaf: settings.eafs?.get(input.path), signal };
  for (const format of settings.formats) await EVENT_FORMATS[format].write(detection, destination);
  if (settings.posteriors) await FEATURE_FORMATS.csv(posteriorTable(detection), `${stem}.posteriors.csv`);
  return { events: detection.events, notes: detection.notes };
}

export const detectTask: Task<BatchJob<DetectSettings>, DetectOutput> = {
  module: 'commands/support/detect-job.js',
  run: detectJob,
};
