import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { joinFloats } from '../../src/core/typed-arrays.js';
import { Downmix } from '../../src/media/downmix.js';
import { probe } from '../../src/media/probe.js';
import { readSamples } from '../../src/media/samples.js';
import { scratchFolder } from '../support/files.js';
import { CHIRP, chirp, errorOf, maker, samplesOf, sound } from './support.js';

const folder = scratchFolder();
const make = maker(folder);
const silence = () => 0;
const BLACK = '-f lavfi -i color=s=32x32:r=25:d=6';

describe('readSamples', () => {
  let plain: string;
  beforeAll(() => {
    plain = make("-call: 50% 'é' =1+1.wav", sound());
  });

  it('gives each 16-bit sample over 32767', async () => {
    const bytes = readFileSync(plain).subarray(-192_000);
    const samples = await samplesOf(plain);
    expect(samples.length).toBe(96_000);
    expect(errorOf(samples, (time) => bytes.readInt16LE(Math.round(time * 16000) * 2) / 32767, 0, 6)).toBeLessThan(
      1e-7,
    );
    expect(await probe(plain)).toEqual({ duration: 6, audio: { tracks: [{ channels: 1, sampleRate: 16000 }] } });
  });

  it.each([
    ['inverted.wav', sound(`${CHIRP}|-${CHIRP}`), 1e-4],
    ['right-only.wav', sound(`0|${CHIRP}`), 1e-4],
    ['ten.wav', sound(Array(10).fill(CHIRP).join('|')), 1e-4],
    ['24-bit.wav', `${sound()} -ar 48000 -c:a pcm_s24le`, 1e-3],
    ['lossless.flac', `${sound()} -ar 44100`, 1e-3],
    ['lossy.m4a', `${sound()} -ar 44100 -b:a 128k`, 0.07],
    ['lossy.mp3', `${sound()} -ar 44100 -b:a 128k`, 0.05],
  ])('reads %s at the level and time of the original', async (name, args, tolerance) => {
    expect(errorOf(await samplesOf(make(name, args)), chirp, 0.125, 5.875)).toBeLessThan(tolerance);
  });

  it('fills a late start and a gap with silence', async () => {
    const file = make(
      'gaps.mkv',
      `${BLACK} ${sound()} -af aselect=gte(t\\,1)*not(between(t\\,3\\,3.99)) -c:a pcm_s16le`,
    );
    const samples = await samplesOf(file);
    expect(errorOf(samples, (t) => (t < 1 || (t >= 3 && t < 4) ? 0 : chirp(t)), 0, 6)).toBeLessThan(1e-4);
  });

  it('keeps the clock when the sample rate and channels change', async () => {
    const parts = [make('a.mp2', `${sound(CHIRP, 2)} -ar 48000`), make('b.mp2', `${sound(CHIRP, 2)} -ar 48000 -ac 2`)];
    writeFileSync(join(folder, 'change.mp2'), Buffer.concat(parts.map((part) => readFileSync(part))));
    expect((await samplesOf(join(folder, 'change.mp2'))).length / 16000).toBeCloseTo(4.03, 1);
  });

  it('keeps late sound late in MPEG-TS, whose clock does not start at 0', async () => {
    const file = make('late.ts', `${BLACK} -itsoffset 2 ${sound(CHIRP, 2)} -ar 48000`);
    const onset = (await samplesOf(file)).findIndex((value) => Math.abs(value) > 0.1) / 16000;
    expect(onset).toBeCloseTo(2, 1);
  });

  it('lays tracks of different lengths side by side, and picks among them', async () => {
    const file = make(
      'tracks.mka',
      `${sound(`${CHIRP}|0`, 2)} -itsoffset 3 ${sound('0.25', 1)} -map 0 -map 1 -c:a pcm_s16le`,
    );
    const blocks = [];
    await samplesOf(file, { onChannels: (block) => blocks.push(block) });
    const channels = [0, 1, 2].map((channel) => joinFloats(blocks.map((block) => block[channel])));
    expect(errorOf(channels[0], (t) => (t < 2 ? chirp(t) : 0), 0, 4)).toBeLessThan(1e-4);
    expect(errorOf(channels[1], silence, 0, 4)).toBe(0);
    expect(errorOf(channels[2], (t) => (t < 3 ? 0 : 0.25), 0, 4)).toBeLessThan(1e-4);
    expect(await samplesOf(file, { channel: 2 })).toEqual(channels[2]);

    expect(errorOf(await samplesOf(file), (t) => (t < 2 ? chirp(t) : t < 3 ? 0 : 0.25), 0, 4)).toBeLessThan(1e-4);
    await expect(samplesOf(file, { channel: 3 })).rejects.toThrow(/tracks.mka: has 3 audio channel/);
  });

  it.each([
    ['span.wav', ''],
    ['span.m4a', ' -aac_pns 0'],
    ['span.ogg', ''],
  ])('gives a span of %s as it is in the whole', async (name, args) => {
    const file = make(name, `${sound(`${CHIRP}|0.3*sin(900*t)`)} -ar 44100${args}`);
    const whole = await samplesOf(file);
    const part = await samplesOf(file, { span: { start: 4.25, end: 5.5 } });
    expect(part.length).toBe(20_000);
    expect(errorOf(part, (t) => whole[68_000 + Math.round(t * 16000)], 0, 1.25)).toBeLessThan(2e-3);
    expect(await samplesOf(file, { span: { start: 20, end: 21 } })).toHaveLength(0);
  });

  it('turns NaN and infinity into silence', async () => {
    const file = make('nan.wav', `${sound('0.25', 1)} -c:a pcm_f32le`);
    const bytes = readFileSync(file);
    bytes.writeFloatLE(Number.NaN, bytes.length - 400);
    bytes.writeFloatLE(Number.POSITIVE_INFINITY, bytes.length - 800);
    writeFileSync(file, bytes);
    expect((await samplesOf(file)).filter((value) => !(Math.abs(value - 0.25) < 1e-4))).toEqual(Float32Array.of(0, 0));
  });

  it('gives a live stream the samples of its file', async () => {
    const file = make('live.wav', `${sound(`${CHIRP}|0.3*sin(900*t)`, 2)} -ar 44100`);
    expect(await samplesOf(Readable.from([readFileSync(file)]))).toEqual(await samplesOf(file));
  });

  it.each([
    ['wav', ''],
    ['mka', ' -c:a pcm_s16le -cluster_time_limit 20'],
  ])('holds little of a live %s stream back', async (ending, args) => {
    const bytes = readFileSync(make(`held.${ending}`, sound() + args));
    const stream = new PassThrough();
    stream.write(bytes.subarray(0, Math.floor(bytes.length / 6)));
    let received = 0;
    // The stream never ends, so this finishes only if ffmpeg gives up the first second without waiting for more.
    for await (const block of readSamples(stream, { signal: AbortSignal.timeout(10_000) })) {
      received += block.length;
      if (received >= 0.7 * 16000) break;
    }
    expect(received).toBeLessThan(1.05 * 16000);
  });
});

describe('Downmix', () => {
  const signal = (value) => Float32Array.from({ length: 80_000 }, (_, i) => value(i / 16000));
  const mix = (channels, cuts = []) => {
    const downmix = new Downmix();
    const edges = [0, ...cuts.toSorted((a, b) => a - b), 80_000];
    const blocks = edges.slice(1).map((to, i) => downmix.push(channels.map((all) => all.subarray(edges[i], to))));
    return joinFloats([...blocks, downmix.flush()]);
  };
  const turning = [signal(chirp), signal((t) => chirp(t) * Math.cos(t))];

  it('does not depend on the blocks', () => {
    const whole = Buffer.from(mix(turning).buffer);
    const property = fc.property(fc.array(fc.nat(80_000)), (cuts) =>
      whole.equals(Buffer.from(mix(turning, cuts).buffer)),
    );
    fc.assert(property, { seed: 1, numRuns: 10 });
  });

  it('does not click when a channel turns against the other', () => {
    const mono = mix(turning);
    // The chirp itself, at 300 Hz and 0.5, moves by at most 0.059 a sample.
    expect(mono.reduce((worst, value, i) => Math.max(worst, Math.abs(value - (mono[i - 1] ?? 0))), 0)).toBeLessThan(
      0.07,
    );
  });

  it('does not cancel an inverted onset after silence', () => {
    const late = (t) => (t < 3 ? 0 : chirp(t));
    expect(errorOf(mix([signal(late), signal((t) => -late(t))]), late, 0, 5)).toBeLessThan(1e-6);
  });
});
