import { statSync } from 'node:fs';
import { indices, sum } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import { SAMPLE_RATE } from '../core/frames.js';
import { mapInOrder } from '../core/in-order.js';
import type { Seconds } from '../core/interval.js';
import type { Examine, MediaFacts } from '../corpus/media-facts.js';
import { probe } from '../media/probe.js';
import { readSamples } from '../media/samples.js';
import { survey } from '../media/survey.js';
import type { Workspace } from './workspace.js';

const REVISION = 1;
/** One ffmpeg holds a whole batch open, so only small files join one. Beside hashing a large one, a process is cheap. */
const BATCH = { files: 32, bytes: 16 * 2 ** 20 };

type Examined = Map<string, MediaFacts | string>;

/** Examines media through the workspace's cache. The work is ffmpeg's and the disk's, so it needs no worker threads. */
export function examiner(workspace: Workspace): Examine {
  return async (files) => {
    const { jobs } = workspace.pool;
    const results: Examined = new Map();
    const size = Math.min(BATCH.files, Math.ceil(files.length / jobs) || 1);
    const batches = indices(Math.ceil(files.length / size)).map((index) =>
      files.slice(index * size, (index + 1) * size),
    );
    const lanes = { lanes: jobs, ahead: batches.length };
    for await (const _ of mapInOrder(batches, lanes, (batch) => examineBatch(workspace, batch, results)))
      workspace.onProgress?.({ step: 'Examining media', done: results.size, total: files.length });
    return new Map(files.map((file) => [file, results.get(file)!]));
  };
}

async function examineBatch({ cache, signal }: Workspace, files: readonly string[], results: Examined): Promise<void> {
  const attempt = async (file: string, work: () => Promise<void>): Promise<void> => {
    signal?.throwIfAborted();
    try {
      await work();
    } catch (error) {
      // Only what is wrong with this file is its fault: a full disk ends the command.
      if (!(error instanceof InputError && error.message.startsWith(`${file}:`))) throw error;
      results.set(file, error.message);
    }
  };
  const keyOf = (fingerprint: string): string => cache.key('media facts', REVISION, fingerprint);

  const unknown = new Map<string, string>();
  for (const file of files) {
    await attempt(file, async () => {
      const fingerprint = await cache.fingerprint(file);
      const known = isWav(file) ? undefined : cache.open<MediaFacts>(keyOf(fingerprint));
      known?.close();
      if (known) results.set(file, known.meta);
      else unknown.set(file, fingerprint);
    });
  }
  const small = [...unknown.keys()].filter((file) => !isWav(file) && statSync(file).size <= BATCH.bytes);
  const outlines = await survey(small, signal);
  for (const [file, fingerprint] of unknown) {
    await attempt(file, async () => {
      const facts = { ...(outlines.get(file) ?? (await probed(file, signal))), fingerprint };
      if (!isWav(file)) cache.create(keyOf(fingerprint)).commit(facts);
      results.set(file, facts);
    });
  }
}

/** `probe` reads a WAV file's header itself, which is quicker than ffmpeg or the cache. */
function isWav(file: string): boolean {
  return /\.wav$/i.test(file);
}

async function probed(file: string, signal?: AbortSignal): Promise<Omit<MediaFacts, 'fingerprint'>> {
  const { duration, audio, video } = await probe(file, { signal });
  return {
    duration: duration ?? (audio && (await decodedLength(file, signal))),
    channels: sum(audio?.tracks.map((track) => track.channels) ?? []),
    hasPicture: video !== undefined,
  };
}

/** A browser's recording states no length. */
async function decodedLength(file: string, signal?: AbortSignal): Promise<Seconds> {
  let samples = 0;
  for await (const block of readSamples(file, { signal })) samples += block.length;
  return samples / SAMPLE_RATE;
}
