import { SAMPLE_RATE } from '../core/frames.js';
import { bytesOf } from '../core/typed-arrays.js';
import type { SampleFormat } from '../kernels/samples.js';

/** The layout of a WAV file of plain samples. */
export interface WavHeader {
  readonly format: SampleFormat;
  readonly channels: number;
  readonly sampleRate: number;
  readonly bytesPerSecond: number;
  /** Where the samples start. */
  readonly offset: number;
  /** Their length in bytes; `Infinity` where the recorder could not go back to state it. */
  readonly bytes: number;
}

/** A recorder that cannot seek back leaves a size at 0, or at about 2 or 4 GiB. */
export const PLACEHOLDER_SIZE = 0x7fff0000;
/** By codec and bits a sample. */
const FORMATS: Readonly<Record<string, SampleFormat>> = {
  '1/16': 's16le',
  '1/24': 's24le',
  '1/32': 's32le',
  '3/32': 'f32le',
};
const EXTENSIBLE = 0xfffe;

/** The header, if `head` holds the whole of one and the samples are plain. */
export function readWavHeader(head: Buffer): WavHeader | undefined {
  if (!/^RIFF.{4}WAVE/s.test(head.toString('latin1', 0, 12))) return undefined;
  let format: Buffer | undefined;
  for (let offset = 20; offset <= head.length; ) {
    const [chunk, size] = [head.toString('latin1', offset - 8, offset - 4), head.readUInt32LE(offset - 4)];
    if (chunk === 'fmt ' && size >= 16) format = head.subarray(offset, offset + size);
    if (chunk === 'data') return format && describe(format, offset, size);
    offset += size + (size % 2) + 8;
  }
  return undefined;
}

function describe(fields: Buffer, offset: number, size: number): WavHeader | undefined {
  const codec = fields.readUInt16LE(fields.readUInt16LE(0) === EXTENSIBLE && fields.length >= 26 ? 24 : 0);
  const [channels, sampleRate, bits] = [fields.readUInt16LE(2), fields.readUInt32LE(4), fields.readUInt16LE(14)];
  const format = FORMATS[`${codec}/${bits}`];
  const bytesPerSecond = (channels * sampleRate * bits) / 8;
  if (!format || bytesPerSecond === 0 || fields.readUInt16LE(12) !== (channels * bits) / 8) return undefined;
  const bytes = size > 0 && size < PLACEHOLDER_SIZE ? size : Number.POSITIVE_INFINITY;
  return { format, channels, sampleRate, bytesPerSecond, offset, bytes };
}

/** The product's sound as a mono WAV file of 16-bit samples. */
export function wavFile(samples: Float32Array): Buffer {
  const pcm = new Int16Array(samples.length);
  for (let i = 0; i < pcm.length; i++) pcm[i] = Math.round(32_767 * Math.max(-1, Math.min(1, samples[i]!)));
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....', 'latin1');
  header.writeUInt32LE(header.length - 8 + pcm.byteLength, 4);
  header.writeUInt32LE(SAMPLE_RATE, 24);
  header.writeUInt32LE(2 * SAMPLE_RATE, 28);
  header.writeUInt32LE(pcm.byteLength, 40);
  return Buffer.concat([header, bytesOf(pcm)]);
}
