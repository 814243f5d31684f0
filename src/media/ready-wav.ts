// Speech corpora are mostly WAV files at our own sample rate. They need no decoding, and reading a short one takes a
// hundredth of the time that starting ffmpeg does.
import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { fileError } from '../core/errors.js';
import { SAMPLE_RATE } from '../core/frames.js';
import { deinterleave } from '../kernels/samples.js';
import { openMedia } from './source.js';
import { readWavHeader, type WavHeader } from './wav.js';

/** The header of a WAV file that needs no resampling and holds all that it states. Any other is left to ffmpeg. */
export function readyWav(file: string): WavHeader | undefined {
  const { head, size } = openMedia(file);
  const wav = readWavHeader(head);
  return wav?.sampleRate === SAMPLE_RATE && wav.offset + wav.bytes <= size ? wav : undefined;
}

/** Every channel of such a file from sample `first` on, in blocks of `length` samples. */
export async function* readReadyWav(
  file: string,
  { format, channels, bytesPerSecond, offset, bytes }: WavHeader,
  { first, length, signal }: { readonly first: number; readonly length: number; readonly signal?: AbortSignal },
): AsyncGenerator<Float32Array[]> {
  const step = bytesPerSecond / SAMPLE_RATE;
  const block = Buffer.allocUnsafe(Math.min(bytes, length * step));
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    for (let at = first * step; at + step <= bytes; at += block.length) {
      // Lets in signals, timers and the replies of workers.
      await setImmediate();
      signal?.throwIfAborted();
      const read = readSync(descriptor, block, 0, Math.min(block.length, bytes - at), offset + at);
      yield deinterleave(block.subarray(0, read), format, channels);
    }
  } catch (error) {
    throw signal?.reason ?? fileError(file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
