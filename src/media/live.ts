import { PassThrough, pipeline } from 'node:stream';
import { InputError } from '../core/errors.js';
import type { Media } from './source.js';
import { readWavHeader } from './wav.js';

export const LIVE_NAME = 'the input stream';

/** Enough for a WAV header with its tags. */
const HEAD_BYTES = 1024;
/** The least probing that still finds the streams of MPEG-TS. By default ffmpeg first listens for 5 s. */
const INPUT = ['-analyzeduration', '100000', '-threads', '1', '-protocol_whitelist', 'pipe', '-i', 'pipe:0'];

/** An MP4 whose samples come before their index. */
const INDEX_LAST = /^.{4}ftyp(?:(?!moov).)*mdat/s;

export interface LiveMedia extends Media {
  /** For ffmpeg's standard input. */
  readonly bytes: AsyncIterable<Uint8Array>;
  /** Lets go of the source. */
  close(): void;
}

/** The first `length` bytes of `head` followed by `rest`. */
async function* rejoin(head: Uint8Array, rest: AsyncIterable<Uint8Array>, length: number): AsyncGenerator<Uint8Array> {
  yield head.subarray(0, length);
  let left = length - head.length;
  for await (const chunk of rest) {
    if (left > 0) yield chunk.subarray(0, left);
    left -= chunk.length;
  }
}

/**
 * Prepares a stream to be decoded with little delay. A WAV is passed on as bare samples, because ffmpeg would hold
 * back its first 128 KiB, 4 s at 16 kHz, to see whether they hide a compressed signal.
 */
export async function openLive(source: AsyncIterable<Uint8Array>, signal?: AbortSignal): Promise<LiveMedia> {
  // Unlike a source that is waiting for data, this can be closed at once. Errors reach whoever reads it.
  const stream = pipeline(source, new PassThrough({ signal }), () => {});
  const chunks = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  if (head.length === 0) throw new InputError(`${LIVE_NAME}: is empty`);
  if (INDEX_LAST.test(head.toString('latin1'))) {
    stream.destroy();
    throw new InputError(
      `${LIVE_NAME}: is an MP4 with its index at the end, which cannot be streamed; give its path, or pipe it as WAV`,
    );
  }
  const wav = readWavHeader(head);
  const raw = wav ? ['-f', wav.format, '-ar', `${wav.sampleRate}`, '-ac', `${wav.channels}`] : [];
  return {
    input: [...raw, ...INPUT],
    seekable: false,
    openEnded: true,
    bytes: rejoin(head.subarray(wav?.offset), chunks, wav?.bytes ?? Number.POSITIVE_INFINITY),
    close: () => stream.destroy(),
  };
}
