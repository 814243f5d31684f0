// People with their own channels or files, and live streams.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { beforeAll, describe, expect, test } from 'vitest';
import { collect, sum } from '../../src/core/collections.js';
import { overlap } from '../../src/core/interval.js';
import { detect, detectLive } from '../../src/index.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { zoomCall, zoomNames } from '../../src/pipeline/detection/zoom.js';
import { scratchFolder } from '../support/files.js';
import { talk, trainSoundDetector, wav } from '../support/talk.js';

const folder = scratchFolder();
const at = (name) => join(folder, name);
const model = at('sound.safetensors');
const run = { cache: at('cache'), jobs: 1, model };

// Anna talks first, then Ben.
const [anna, ben] = [talk(0), talk(1)];
const turn = anna.samples.length / 16_000;
const length = anna.samples.length + ben.samples.length;
const placed = (samples, offset) => Float32Array.from({ length }, (_, n) => samples[n - offset] ?? 0);
const [first, second] = [placed(anna.samples, 0), placed(ben.samples, anna.samples.length)];
/** A microphone that also hears the other person, 10 ms late. */
const microphone = (own, other, bleed, gain = 1) =>
  own.map((value, n) => gain * (value + bleed * (other[n - 160] ?? 0)));

async function eventsIn(name, channels, options = {}) {
  writeFileSync(at(name), wav(...channels));
  return (await detect({ ...run, inputs: [at(name)], ...options }))[0].events;
}

function expectEachOnce(events, [early, late]) {
  expect(events.length).toBeGreaterThan(20);
  for (const event of events) {
    expect(event.participants).toEqual([event.start < turn ? early : late]);
    expect(events.filter((other) => overlap(other, event) > 0)).toHaveLength(1);
  }
}

beforeAll(() => trainSoundDetector(folder, { cache: run.cache, jobs: 1 }));

test('event times carry no systematic lag', async () => {
  const { utterances, samples } = talk(7);
  const events = await eventsIn('new.wav', [samples]);
  const lags = utterances.map((truth) => {
    const event = events.find((each) => overlap(each, truth) > 0);
    return (event.start + event.end - truth.start - truth.end) / 2;
  });
  expect(Math.abs(sum(lags) / lags.length)).toBeLessThan(0.015);
});

describe('channels', () => {
  test.each([
    [0.1, 1],
    [0.3, 1],
    [0.1, 0.4],
  ])('a sound that bleeds by %f into a microphone of gain %f is reported once', async (bleed, gain) => {
    const channels = [microphone(first, second, bleed), microphone(second, first, bleed, gain)];
    expectEachOnce(await eventsIn('two.wav', channels, { participants: { channel1: 'Ben' } }), ['channel0', 'Ben']);
  });

  test('a mix, a copy and a dead channel beside the people are passed over', async () => {
    const mix = microphone(first, second, 1);
    expectEachOnce(await eventsIn('five.wav', [mix, first, first, new Float32Array(length), second]), [
      'channel1',
      'channel4',
    ]);
  });

  test('two people who laugh together are both credited', async () => {
    const laughOf = ({ utterances }) => utterances.find(({ label }) => label === 'laughter');
    const laugh = laughOf(anna);
    const together = second.slice();
    const { start, end } = laughOf(ben);
    together.set(
      ben.samples.subarray(Math.round(start * 16_000), Math.round(end * 16_000)),
      Math.round(laugh.start * 16_000),
    );
    const events = await eventsIn('together.wav', [microphone(first, together, 0.1), microphone(together, first, 0.1)]);
    const laughing = events.filter((event) => overlap(event, laugh) > 0);
    expect(new Set(laughing.flatMap(({ participants }) => participants))).toEqual(new Set(['channel0', 'channel1']));
  });

  test('a muted microphone is garbage, whatever the model makes of digital silence', async () => {
    const longer = Float32Array.from({ length: length + 16_000 }, (_, n) => first[n] ?? 0);
    await eventsIn('muted.wav', [longer, second], { posteriors: true, out: at('muted') });
    const rows = readFileSync(at('muted/muted.posteriors.csv'), 'utf8').trimEnd().split('\n');
    for (const row of rows.slice(-90)) expect(row).toMatch(/,1,0$/);
  });

  test('stereo with the same sound on both sides is one mix', async () => {
    const mono = await eventsIn('mono.wav', [anna.samples]);
    const stereo = await eventsIn('stereo.wav', [anna.samples, anna.samples.map((value) => -value)]);
    expect(stereo).toEqual(mono.map((event) => ({ ...event, score: expect.closeTo(event.score, 2) })));
  });
});

describe('a Zoom folder', () => {
  test('is one call, whose people are named after their files', async () => {
    mkdirSync(at('zoom/Audio Record'), { recursive: true });
    const encode = (samples, name, ...more) =>
      runFfmpeg(['-i', 'pipe:0', ...more, at(`zoom/${name}`)], { name, input: [wav(samples)] });
    const mix = microphone(first, second, 1);
    await encode(mix, 'video1234567890.mp4', '-f', 'lavfi', '-i', 'color=gray:64x64:d=1');
    await encode(mix, 'audio1234567890.m4a');
    await encode(microphone(first, second, 0.1), 'Audio Record/audioAnna11234567890.m4a');
    await encode(microphone(second, first, 0.1), 'Audio Record/audioBen21234567890.m4a');
    const results = await detect({ ...run, inputs: [at('zoom')] });
    expect(results).toMatchObject([{ input: at('zoom'), notes: [expect.stringContaining('no face')] }]);
    expectEachOnce(results[0].events, ['Anna', 'Ben']);
  });

  test('has names in old and new spellings', () => {
    const files = ['audioAnnaBerg11234567890.m4a', 'audio_only_16778240_Anna Berg.m4a', 'audio_only_1.m4a'];
    expect(zoomNames(files, 'zoom_0.mp4')).toEqual(['AnnaBerg', 'Anna Berg', 'audio_only_1']);
  });

  test('keeps apart people whose names differ in their last digits, and joins one who came back', () => {
    const numbered = ['audioP0111234567890.m4a', 'audioP0221234567890.m4a', 'audioP0131234567890.m4a'];
    expect(zoomNames(numbered, 'video1234567890.mp4')).toEqual(['P01', 'P02', 'P01']);
    expect(zoomNames(['audioGuest1.m4a', 'audioGuest2.m4a'], 'call.mp4')).toEqual(['Guest1', 'Guest2']);
  });

  test.each([
    [true, 'video1234567890.mp4', 'audio1234567890.m4a'],
    [true, 'zoom_0.mp4', 'audio_only.m4a'],
    [true, 'GMT20240102-101500_Recording_640x360.mp4', 'GMT20240102-101500_Recording.m4a'],
    [false, 'video1234567890.mp4', 'audio2234567890.m4a'],
    [false, 'video1.mp4', 'audio1.m4a'],
  ])('without own files is one call (%s) with %s and %s', (isCall, ...names) => {
    const call = at(names.join());
    mkdirSync(call);
    for (const name of names) writeFileSync(join(call, name), '');
    expect(zoomCall(call)?.repeats).toEqual(isCall ? [join(call, names[1])] : undefined);
  });
});

describe('a live stream', () => {
  const bytes = wav(anna.samples);
  const upTo = (seconds) => 44 + 2 * Math.round(seconds * 16_000);

  test("gives the file's events, each from no more than half a second of sound past its end", async () => {
    const expected = await eventsIn('live.wav', [anna.samples]);
    const input = new PassThrough();
    const events = detectLive({ input, model });
    let sent = 0;
    for (const event of expected) {
      const due = upTo(event.end + 0.5);
      if (!input.writableEnded) input.write(bytes.subarray(sent, due));
      if (due >= bytes.length) input.end();
      sent = due;
      expect((await events.next()).value).toEqual(event);
    }
    if (!input.writableEnded) input.end(bytes.subarray(sent));
    expect(await collect(events)).toEqual([]);
  });

  test('stops on an abort while it waits for sound', async () => {
    const input = new PassThrough();
    input.write(bytes.subarray(0, upTo(0.1)));
    await expect(collect(detectLive({ input, model, signal: AbortSignal.timeout(300) }))).rejects.toThrow(/abort/i);
  });
});
