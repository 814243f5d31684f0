import { readFileSync } from 'node:fs';
import { createDescriptors } from '../../src/audio/descriptors.js';
import { joinFrames } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { shared } from '../support/files.js';

export const CLIPS = ['conv_f_FEE078', 'conv_m_MEE009', 'read_f_1998', 'read_m_2609'];

export function clipSamples(clip) {
  const bytes = readFileSync(shared('data/descriptors', `${clip}.wav`)).subarray(44);
  return Float32Array.from({ length: bytes.length / 2 }, (_, n) => bytes.readInt16LE(2 * n) / 32767);
}

export const signal = (seconds, valueAt) =>
  Float32Array.from({ length: Math.round(seconds * 16000) }, (_, n) => valueAt(n / 16000, n));

export const sine = (seconds, hertz, amplitude = 0.1) =>
  signal(seconds, (time) => amplitude * Math.sin(2 * Math.PI * hertz * time));

/** Twelve harmonics that fall by 6 dB an octave, at a phase given in cycles. */
export function harmonics(cycles) {
  let sum = 0;
  for (let n = 1; n <= 12; n++) sum += Math.sin(2 * Math.PI * n * cycles) / n;
  return 0.1 * sum;
}

/** Bursts of a wavering voice in faint noise, with a stretch of digital silence. */
export function voiceLike(seconds) {
  const random = new Random('voice');
  return signal(seconds, (time) => {
    if (time % 2 > 1.7) return 0;
    return Math.max(0, Math.sin(9 * time)) * harmonics(130 * time + 14 * Math.sin(5 * time)) + 0.002 * random.normal();
  });
}

/** Cuts samples into blocks whose sizes repeat `sizes`. */
export function* blocksOf(samples, sizes) {
  for (let from = 0, i = 0; from < samples.length; from += sizes[i++ % sizes.length]) {
    yield samples.subarray(from, from + sizes[i % sizes.length]);
  }
}

export const runStage = (stage, blocks) =>
  joinFrames([...Array.from(blocks, (block) => stage.push(block)), stage.flush()]);

export const describeAll = (set, samples) => runStage(createDescriptors(set), [samples]);

export function column(frames, name) {
  const index = frames.columns.indexOf(name);
  if (index < 0) throw new Error(`no column ${name}`);
  return Array.from({ length: frames.rows }, (_, row) => frames.data[row * frames.columns.length + index]);
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const rms = (values) => Math.sqrt(mean(values.map((value) => value * value)));
export const bytesOf = (floats) => Buffer.from(floats.buffer, floats.byteOffset, floats.byteLength);

export function correlation(a, b) {
  const [x, y] = [a, b].map((values) => {
    const centre = mean(values);
    return values.map((value) => value - centre);
  });
  return mean(x.map((value, i) => value * y[i])) / (rms(x) * rms(y));
}
