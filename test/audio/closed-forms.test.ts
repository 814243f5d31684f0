import { describe, expect, test } from 'vitest';
import { createLevels, rmsLevel, SILENCE_DB } from '../../src/audio/levels.js';
import { indices } from '../../src/core/collections.js';
import { Random } from '../../src/core/random.js';
import { blocksOf, column, describeAll, harmonics, mean, runStage, signal, sine, voiceLike } from './support.js';

const middle = (frames, name) => column(frames, name)[frames.rows >> 1];
/** The mean away from the ends. */
const typical = (frames, name) => mean(column(frames, name).slice(10, -10));

/** The power of bins 1 to 256 of a short frame, by the definition of the DFT. */
function directPower(samples, frame) {
  const tapered = indices(320).map((n) => samples[160 * frame + n] * (0.54 - 0.46 * Math.cos((2 * Math.PI * n) / 319)));
  const part = (k, wave) => tapered.reduce((sum, value, n) => sum + value * wave((2 * Math.PI * k * n) / 512), 0);
  return indices(256).map((k) => part(k + 1, Math.cos) ** 2 + part(k + 1, Math.sin) ** 2);
}

describe('the audio set', () => {
  test("gives a sine's energy and loudness", () => {
    const frames = describeAll('audio', sine(0.3, 1000));
    expect(middle(frames, 'loudness')).toBeCloseTo((1e6 * 0.005) ** 0.3, 3);
    expect(middle(frames, 'logEnergy')).toBeCloseTo(Math.log(32767 ** 2 * 400 * 0.005), 4);
  });

  test('gives the deltas of a loudness that grows exponentially', () => {
    const growth = 0.05;
    const frames = describeAll(
      'audio',
      sine(0.5, 1000).map((value, n) => value * Math.exp((growth * n) / 160)),
    );
    const rate = 0.6 * growth;
    const factor = (2 * Math.sinh(rate) + 4 * Math.sinh(2 * rate)) / 10;
    expect(middle(frames, 'logEnergy_de')).toBeCloseTo(2 * growth, 4);
    expect(middle(frames, 'loudness_de') / middle(frames, 'loudness')).toBeCloseTo(factor, 5);
    expect(middle(frames, 'loudness_de_de') / middle(frames, 'loudness')).toBeCloseTo(factor ** 2, 5);
  });

  test("finds a pulse train's pitch, and the Gaussian window's autocorrelation at its period", () => {
    const frames = describeAll(
      'audio',
      signal(0.5, (_, n) => (n % 80 === 0 ? 0.5 : 0)),
    );
    expect(middle(frames, 'F0')).toBe(200);
    expect(middle(frames, 'voiceProb')).toBeCloseTo(Math.exp(-((80 / (2 * 0.4 * 399.5)) ** 2)), 2);
  });
});

describe('the compare set', () => {
  test('agrees with a direct DFT, smoothed over three frames', () => {
    const samples = voiceLike(0.3);
    const frames = describeAll('compare', samples);
    const expected = [-1, 0, 1].map((offset) => {
      const power = directPower(samples, (frames.rows >> 1) + offset);
      const shares = power.map((value) => value / (256 * mean(power)));
      const expectation = (of) => 256 * mean(shares.map((share, k) => share * of(31.25 * (k + 1), share)));
      const centroid = expectation((hertz) => hertz);
      return {
        'fband1000-4000': (97 * mean(power.slice(31, 128))) / 256,
        spectralCentroid: centroid,
        spectralVariance: expectation((hertz) => (hertz - centroid) ** 2),
        spectralEntropy: expectation((_, share) => -Math.log2(share)),
      };
    });
    for (const name of Object.keys(expected[0])) {
      expect(middle(frames, `pcm_fftMag_${name}_sma`) / mean(expected.map((row) => row[name])), name).toBeCloseTo(1, 4);
    }
  });

  test("gives a steady tone's level, crossings and roll-off, and no flux", () => {
    const frames = describeAll(
      'compare',
      signal(0.3, (time) => 0.1 * Math.sin(2 * Math.PI * 1000 * time + 0.2)),
    );
    expect(middle(frames, 'pcm_RMSenergy_sma')).toBeCloseTo(Math.sqrt(0.005), 6);
    expect(middle(frames, 'pcm_zcr_sma')).toBeCloseTo(119 / 960, 6);
    expect(middle(frames, 'pcm_fftMag_spectralRollOff50.0_sma')).toBe(1000);
    expect(Math.max(...column(frames, 'pcm_fftMag_spectralFlux_sma'))).toBeLessThan(1e-5);
  });

  test.each([85, 140, 310])('follows a voice at %i Hz and measures its noise', (hertz) => {
    const random = new Random(hertz);
    const clean = describeAll(
      'compare',
      signal(0.6, (time) => harmonics(hertz * time)),
    );
    const noisy = describeAll(
      'compare',
      signal(0.6, (time) => harmonics(hertz * time) + 0.02 * random.normal()),
    );
    expect(typical(clean, 'F0final_sma') / hertz).toBeCloseTo(1, 1.5);
    expect(typical(clean, 'jitterLocal_sma')).toBeLessThan(0.002);
    expect(typical(noisy, 'logHNR_sma')).toBeLessThan(typical(clean, 'logHNR_sma') - 3);
  });

  test('gives the shimmer of a voice that grows by a fixed share each period', () => {
    const frames = describeAll(
      'compare',
      signal(0.5, (time) => 0.1 * harmonics(125 * time) * 1.05 ** (125 * time)),
    );
    expect(typical(frames, 'shimmerLocal_sma')).toBeCloseTo(0.05 / 1.025, 3);
  });

  test("gives a glide's slope as the delta of pitch, late in the sound as early", () => {
    const deltas = column(
      describeAll(
        'compare',
        signal(4, (time) => harmonics(120 * time + 20 * time ** 2)),
      ),
      'F0final_sma_de',
    );
    for (const from of [10, 300]) expect(mean(deltas.slice(from, from + 80))).toBeCloseTo(0.4, 1.5);
  });

  test('marks digital silence as unvoiced', () => {
    const frames = describeAll('compare', new Float32Array(4000));
    expect(['F0final_sma', 'logHNR_sma', 'mfcc_sma[1]'].map((name) => middle(frames, name))).toEqual([0, -100, 0]);
    expect(middle(frames, 'pcm_zcr_sma')).toBeCloseTo(958 / 960, 6);
  });
});

test('levels are those of each whole 10 ms, and the RMS level that of all samples', async () => {
  const samples = signal(0.035, (_, n) => [0.1, 0, -1, 0.5][Math.floor(n / 160)]);
  const levels = column(runStage(createLevels(), blocksOf(samples, [70])), 'level');
  expect(levels).toEqual([expect.closeTo(-20, 4), SILENCE_DB, 0]);
  expect(await rmsLevel(blocksOf(samples, [70]))).toBeCloseTo(Math.sqrt((1.6 + 160 + 20) / 560), 6);
  expect(await rmsLevel([])).toBe(0);
});
