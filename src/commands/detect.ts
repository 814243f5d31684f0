import * as z from 'zod';
import { distinct } from '../core/collections.js';
import { UsageError } from '../core/errors.js';
import { runBatch } from '../pipeline/batch/batch.js';
import { listInputs } from '../pipeline/batch/inputs.js';
import type { Cache } from '../pipeline/cache/cache.js';
import { CHANNEL_MODES } from '../pipeline/detection/call.js';
import { zoomFiles } from '../pipeline/detection/zoom.js';
import { needsOf } from '../pipeline/features/reader.js';
import { BUNDLED_MODEL } from '../pipeline/model/file.js';
import { withWorkspace } from '../pipeline/workspace.js';
import { EVENT_FORMATS, type EventFormat } from '../report/events/formats.js';
import {
  BATCH_CHECKS,
  type BatchOptions,
  batchModel,
  checkOutFolder,
  type Failure,
  modelReference,
  requireInputs,
  settingsKey,
} from './support/batch.js';
import { type DetectOutput, type DetectSettings, detectTask } from './support/detect-job.js';
import { eafSources } from './support/eaf-sources.js';
import { callback, checkOptions, flag, type OptionChecks, path, sensitivity } from './support/options.js';

export interface DetectOptions extends BatchOptions {
  /** A model file. Default: the bundled one. */
  readonly model?: string;
  /** From 0, for few events, to 1, for many. Default: 0.5. */
  readonly sensitivity?: number;
  /** Skips the faces. */
  readonly audioOnly?: boolean;
  /** Whether channels, tracks and a Zoom folder's files each hold one person. Default: `auto`, going by their levels. */
  readonly channels?: 'auto' | 'mix' | 'separate';
  /** Names by id, such as `{ P1: 'Anna', channel1: 'Ben' }`. Ids with the same name are merged. */
  readonly participants?: Readonly<Record<string, string>>;
  /** A `face_landmarker.task` or `.tflite` file to use in place of the built-in mesh. */
  readonly faceModel?: string;
  /** A folder for each input's files, which are named after it. A stopped run resumes from it. */
  readonly out?: string;
  /** The files to write. Default: `csv` with `out`, and none without. */
  readonly formats?: readonly EventFormat[];
  /** An ELAN file, or a folder of them named after the inputs. The format `eaf` then gives a copy with further tiers. */
  readonly eaf?: string;
  /** Also writes each class's posterior for every 10 ms. */
  readonly posteriors?: boolean;
  /** Takes each result as it is ready, in the inputs' order. Without `out`, its files last until this returns. */
  readonly onResult?: (result: DetectResult) => void | Promise<void>;
}

/** The events of one input, what was missing in it, and the files written for it; or why there are none. */
export type DetectResult =
  | (DetectOutput & { readonly input: string; readonly files: readonly string[]; readonly failure?: undefined })
  | Failure;

const CHECKS: OptionChecks<DetectOptions> = {
  ...BATCH_CHECKS,
  model: path.optional(),
  sensitivity,
  audioOnly: flag,
  channels: z.enum(CHANNEL_MODES).optional(),
  participants: z.record(z.string(), z.string().min(1)).optional(),
  faceModel: path.optional(),
  out: path.optional(),
  formats: z.array(z.enum(Object.keys(EVENT_FORMATS))).optional(),
  eaf: path.optional(),
  posteriors: flag,
  onResult: callback,
};

function formatsOf({ formats, out, eaf }: DetectOptions): EventFormat[] {
  const asked = formats ?? (out === undefined ? [] : ['csv' as const]);
  return distinct(eaf === undefined ? asked : [...asked, 'eaf' as const]);
}

async function settingsOf(cache: Cache, options: DetectOptions): Promise<DetectSettings> {
  const { sensitivity, audioOnly, channels, participants, faceModel, posteriors = false } = options;
  const model = await modelReference(cache, options.model ?? BUNDLED_MODEL);
  const { recipe } = await batchModel(model);
  if (audioOnly && !needsOf([recipe]).voice)
    throw new UsageError(`${model.path}: reads faces only, so they cannot be skipped.`);
  const formats = formatsOf(options);
  const listsPeople = formats.some((format) => format !== 'csv');
  const showsFaces = formats.includes('html') || formats.includes('overlay');
  return {
    model,
    formats,
    posteriors,
    sensitivity,
    audioOnly,
    channels,
    participants,
    faceModel,
    listsPeople,
    showsFaces,
  };
}

/** Each ELAN file's path and the fingerprint of its content. */
async function eafContents(cache: Cache, eafs: DetectSettings['eafs']): Promise<string[]> {
  const contents: string[] = [];
  for (const file of eafs?.values() ?? []) contents.push(file, await cache.fingerprint(file));
  return contents;
}

/** Finds the events in each input. One that fails gives a result with `failure`, and spares the rest. */
export async function detect(options: DetectOptions): Promise<DetectResult[]> {
  checkOptions('detect', options, CHECKS);
  const { out, shard, list, eaf, posteriors } = options;
  if (out === undefined && !options.onResult && (posteriors || formatsOf(options).length > 0))
    throw new UsageError('detect: files need "out", or "onResult" to read them.');
  checkOutFolder(out, 'Give --out a folder, or leave it out to print the events.');
  const inputs = await listInputs(requireInputs('detect', options), { list, group: zoomFiles });
  const eafs = eaf === undefined ? undefined : eafSources(eaf, inputs);
  return withWorkspace(options, async (workspace) => {
    const { cache } = workspace;
    const settings = { ...(await settingsOf(cache, options)), eafs };
    const keyed = { ...settings, eafs: await eafContents(cache, eafs) };
    const key = await settingsKey(cache, keyed);
    const batch = { step: 'Detecting', task: detectTask, listens: true, settings, key, out, shard };
    const results: DetectResult[] = [];
    for await (const done of runBatch(workspace, inputs, batch)) {
      const input = done.input.path;
      const result =
        done.failure === undefined ? { input, ...done.output, files: done.files } : { input, failure: done.failure };
      await options.onResult?.(result);
      results.push(result);
    }
    return results;
  });
}
