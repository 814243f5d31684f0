import { describe, expect, test } from 'vitest';
import { argmax } from '../../src/core/collections.js';
import { rowOf } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { hasShared } from '../support/files.js';
import { CLIPS, clipSamples, column, describeAll, harmonics, mean, signal, sine, voiceLike } from './support.js';

const mel = (hertz) => 1127 * Math.log(1 + hertz / 700);
const inDecibels = (logEnergy) => (10 * logEnergy) / Math.LN10;

test.each([-60, -30, 20])('a gain of %i dB changes nothing', (gain) => {
  const voice = voiceLike(4);
  const { data } = describeAll('mel', voice);
  const scaled = describeAll(
    'mel',
    voice.map((value) => value * 10 ** (gain / 20)),
  );
  expect(scaled.data.reduce((most, value, i) => Math.max(most, Math.abs(value - data[i])), 0)).toBeLessThan(1e-3);
});

test.each([300, 1000, 5000])('a tone of %i Hz lies in its band', (hertz) => {
  const band = Math.round((41 * (mel(hertz) - mel(60))) / (mel(7200) - mel(60))) - 1;
  expect(argmax(rowOf(describeAll('mel', sine(0.2, hertz)), 10).subarray(0, 40))).toBe(band);
});

test('a row is centred on its own 10 ms', () => {
  // The voice sets the running level, against which the click is measured.
  const samples = signal(0.5, (time, n) => (time < 0.1 ? harmonics(150 * time) : Number(n === 30 * 160 + 80)));
  const levels = column(describeAll('mel', samples), 'relativeLevel');
  expect(argmax(levels.slice(20))).toBe(10);
  expect(levels[29]).toBeCloseTo(levels[31], 0);
});

test("a room's noise is quiet before anyone speaks, and digital silence does not make it loud", () => {
  const random = new Random('room');
  const samples = signal(4, (time) => {
    if (time > 2 && time < 3) return 0;
    return 1e-3 * random.normal() + (time > 1 && time < 2 ? harmonics(150 * time) : 0);
  });
  const levels = column(describeAll('mel', samples), 'relativeLevel').map(inDecibels);
  expect(Math.max(...levels.slice(0, 95))).toBeLessThan(-18);
  expect(mean(levels.slice(130, 190))).toBeCloseTo(0, 0);
  expect(Math.max(...levels.slice(310))).toBeLessThan(-33);
});

test('pitch and its change follow a glide of an octave a second, and noise has neither', () => {
  const glide = describeAll(
    'mel',
    signal(2, (time) => harmonics((100 * 2 ** time) / Math.LN2)),
  );
  for (const row of [30, 100, 170])
    expect(column(glide, 'logPitch')[row]).toBeCloseTo(Math.log2(100 / 160) + (row + 0.5) / 100, 1.5);
  expect(mean(column(glide, 'pitchChange').slice(20, -20))).toBeCloseTo(0.12, 2);
  const random = new Random('noise');
  const noise = describeAll(
    'mel',
    signal(1, () => random.normal()),
  );
  expect(column(noise, 'logPitch').every((value) => value === 0)).toBe(true);
});

describe.skipIf(!hasShared)('real voices', () => {
  test.each(CLIPS)("the pitch of %s agrees with the compare set's", (clip) => {
    const frames = describeAll('mel', clipSamples(clip));
    const [voicing, octaves] = ['voicing', 'logPitch'].map((name) => column(frames, name).slice(2));
    const errors = column(describeAll('compare', clipSamples(clip)), 'F0final_sma').flatMap((hertz, row) =>
      hertz > 0 && voicing[row] > 0.45 ? [Math.abs(octaves[row] - Math.log2(hertz / 160))] : [],
    );
    expect(errors.length).toBeGreaterThan(250);
    expect(mean(errors.map((error) => Number(error < 0.25)))).toBeGreaterThan(0.9);
  });
});
