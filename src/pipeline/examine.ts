import { indices, sum } from '../core/collections.js';
import { InputError } from '../core/errors.js';
import { SAMPLE_RATE } from '../core/frames.js';
import type { Seconds } from '../core/interval.js';
import type { Examine, MediaFacts } from '../corpus/media-facts.js';
import { probe } from '../media/probe.js';
import { readSamples } from '../media/samples.js';
import type { Workspace } from './workspace.js';

const REVISION = 1;

/** Examines media through the workspace's cache. The work is ffprobe's and the disk's, so it needs no worker threads. */
export function examiner(workspace: Workspace): Examine {
  return async (files) => {
    const results: (MediaFacts | string)[] = [];
    const queue = files.entries();
    let done = 0;
    const drain = async (): Promise<void> => {
      for (const [index, file] of queue) {
        workspace.signal?.throwIfAborted();
        results[index] = await factsOf(workspace, file);
        workspace.onProgress?.({ step: 'Examining media', done: ++done, total: files.length });
      }
    };
    await Promise.all(indices(workspace.pool.jobs).map(drain));
    return new Map(files.map((file, index) => [file, results[index]!]));
  };
}

async function factsOf({ cache, signal }: Workspace, file: string): Promise<MediaFacts | string> {
  let facts: MediaFacts;
  let key: string;
  try {
    const fingerprint = await cache.fingerprint(file);
    key = cache.key('media facts', REVISION, fingerprint);
    const known = cache.open<MediaFacts>(key);
    known?.close();
    if (known) return known.meta;
    const { duration, audio, video } = await probe(file, { signal });
    facts = {
      fingerprint,
      duration: duration ?? (audio && (await decodedLength(file, signal))),
      channels: sum(audio?.tracks.map((track) => track.channels) ?? []),
      hasPicture: video !== undefined,
    };
  } catch (error) {
    // Only what is wrong with this file is its fault: a missing ffmpeg or a full disk ends the command.
    if (error instanceof InputError && error.message.startsWith(`${file}:`)) return error.message;
    throw error;
  }
  cache.create(key).commit(facts);
  return facts;
}

/** A browser's recording states no length. */
async function decodedLength(file: string, signal?: AbortSignal): Promise<Seconds> {
  let samples = 0;
  for await (const block of readSamples(file, { signal })) samples += block.length;
  return samples / SAMPLE_RATE;
}
