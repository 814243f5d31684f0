import type { Task } from '../../core/tasks.js';
import type { BatchJob } from '../../pipeline/batch/batch.js';
import { Cache } from '../../pipeline/cache/cache.js';
import { extractTable } from '../../pipeline/extraction/extract.js';
import type { Stream } from '../../pipeline/features/streams.js';
import { faceModelOf } from '../../pipeline/model/file.js';
import { FEATURE_FORMATS, type FeatureFormat } from '../../report/features/formats.js';
import { batchModel, type ModelReference } from './batch.js';

export interface ExtractSettings {
  readonly streams: readonly Stream[];
  readonly model?: ModelReference;
  readonly faceModel?: string;
  readonly format: FeatureFormat;
}

/** Writes the features of one input of a batch. */
export async function extractJob(
  { input, settings, stem, ...job }: BatchJob<ExtractSettings>,
  signal?: AbortSignal,
): Promise<null> {
  const { streams, format } = settings;
  const cache = new Cache(job.cache);
  const model = settings.model && (await batchModel(settings.model));
  const faceModel = settings.faceModel ?? (model && (await faceModelOf(model, cache)));
  await FEATURE_FORMATS[format](
    await extractTable(input.path, { streams, model, faceModel, pool: job.pool }, cache, signal),
    `${stem}.${format}`,
  );
  return null;
}

export const extractTask: Task<BatchJob<ExtractSettings>, null> = {
  module: 'commands/support/extract-job.js',
  run: extractJob,
};
