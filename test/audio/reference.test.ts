import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createDescriptors } from '../../src/audio/descriptors.js';
import { collect } from '../../src/core/collections.js';
import { readSamples } from '../../src/media/samples.js';
import { hasShared, shared } from '../support/files.js';
import { CLIPS, clipSamples, column, correlation, describeAll, mean, rms, runStage } from './support.js';

function readReference(clip, letter) {
  const text = readFileSync(shared('data/descriptors', `${clip}.${letter}.csv`), 'utf8');
  const [names, ...rows] = text
    .trim()
    .split('\n')
    .map((line) => line.trim().split(',').slice(1));
  return new Map(names.map((name, index) => [name, rows.map((row) => Number(row[index]))]));
}

function delta(values) {
  const at = (t) => values[Math.max(0, Math.min(values.length - 1, t))];
  return values.map((_, t) => (at(t + 1) - at(t - 1) + 2 * (at(t + 2) - at(t - 2))) / 10);
}

function expectAgreement(frames, reference) {
  for (const [name, expected] of reference) {
    const actual = column(frames, name);
    expect(actual.length).toBe(expected.length);
    expect.soft(correlation(actual, expected), name).toBeGreaterThan(0.997);
    // openSMILE pads the last five rows irregularly.
    const errors = actual.slice(0, -5).map((value, row) => value - expected[row]);
    const centre = mean(expected);
    expect.soft(rms(errors) / rms(expected.map((value) => value - centre)), name).toBeLessThan(0.005);
  }
}

describe.skipIf(!hasShared).each(CLIPS)("openSMILE's values for %s", (clip) => {
  test('the audio set agrees, but for loudness, which openSMILE takes from two samples', () => {
    const frames = describeAll('audio', clipSamples(clip));
    const reference = readReference(clip, 'A');
    expect(frames.columns).toEqual([...reference.keys()]);
    expectAgreement(
      frames,
      [...reference].filter(([name]) => !name.startsWith('loudness')),
    );
  });

  test('the compare set agrees, with plain deltas of the voice columns, which openSMILE lets shrink', () => {
    const frames = describeAll('compare', clipSamples(clip));
    const reference = readReference(clip, 'B');
    expect(frames.columns).toEqual([...reference.keys()]);
    for (const name of frames.columns.slice(0, 6)) reference.set(`${name}_de`, delta(reference.get(name)));
    expectAgreement(frames, reference);
  });
});

describe.skipIf(!hasShared)("corners of openSMILE's voice descriptors", () => {
  async function describeMeeting(meeting) {
    const blocks = readSamples(shared('data/ami', `${meeting}_mix_0000.flac`), { span: { start: 15, end: 23 } });
    return runStage(createDescriptors('compare'), await collect(blocks));
  }

  test('a frame without a period repeats the last DDP jitter that was computed, past a frame that had none', async () => {
    expect(column(await describeMeeting('ES2003a'), 'jitterDDP_sma').slice(709, 711)).toEqual([
      0,
      expect.closeTo(0.76, 2),
    ]);
  });

  test('two barely voiced frames at the start stay unvoiced, as they would after silence', async () => {
    expect(column(await describeMeeting('EN2006b'), 'F0final_sma').slice(0, 2)).toEqual([0, 0]);
  });
});
