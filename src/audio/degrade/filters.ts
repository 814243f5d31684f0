import { argmax, indices } from '../../core/collections.js';
import { SAMPLE_RATE } from '../../core/frames.js';
import type { Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import { CONVOLUTION_STEP, Convolver, normalNoise } from '../../kernels/effects.js';
import { amplitudeRatio } from '../decibels.js';
import { energyOf } from '../levels.js';
import { Queue } from '../queue.js';
import type { Effect } from './effect.js';

/** An impulse response, and the tap in it that stands for no delay. */
export interface Response {
  readonly taps: Float32Array;
  readonly centre: number;
}

/** Taps each way of a designed filter, which then resolves about 60 Hz. */
const HALF_LENGTH = 256;
/** Each edge of a band falls like a Butterworth filter of this order: 48 dB an octave. */
const EDGE_ORDER = 8;
const LOWEST_OCTAVE = 62.5;
const OCTAVES = 7;
/** From the direct sound to the first reflection. */
const REFLECTION_GAP = 48;

/** Convolves without shifting the sound or changing its length. */
export function convolution({ taps, centre }: Response): Effect {
  const convolver = new Convolver(taps);
  const waiting = new Queue();
  let toSkip = centre;
  let owed = 0;
  const convolve = (samples: Float32Array): Float32Array => {
    waiting.append(samples);
    const output = convolver.apply(waiting.take(waiting.length - (waiting.length % CONVOLUTION_STEP)));
    const kept = output.subarray(toSkip, toSkip + owed);
    toSkip = Math.max(0, toSkip - output.length);
    owed -= kept.length;
    return kept;
  };
  return {
    push(samples: Float32Array): Float32Array {
      owed += samples.length;
      return convolve(samples);
    },
    flush: () => convolve(new Float32Array(centre + CONVOLUTION_STEP)),
  };
}

/** The zero-phase filter whose amplitude response follows `gainAt`, by frequency sampling under a Hann window. */
export function designFilter(gainAt: (hertz: number) => number): Response {
  const size = 2 * HALF_LENGTH;
  const cosines = Float64Array.from(indices(size), (k) => Math.cos((2 * Math.PI * k) / size));
  const gains = Float64Array.from(indices(HALF_LENGTH + 1), (k) => gainAt((k * SAMPLE_RATE) / size));
  const taps = new Float32Array(size);
  for (let n = 0; n < HALF_LENGTH; n++) {
    let sum = gains[0]! + gains[HALF_LENGTH]! * (n % 2 === 0 ? 1 : -1);
    for (let k = 1; k < HALF_LENGTH; k++) sum += 2 * gains[k]! * cosines[(k * n) & (size - 1)]!;
    taps[HALF_LENGTH + n] = (sum / size) * (0.5 + 0.5 * cosines[n]!);
    taps[HALF_LENGTH - n] = taps[HALF_LENGTH + n]!;
  }
  return { taps, centre: HALF_LENGTH };
}

/** Passes what lies between two frequencies. An edge at either end of the spectrum is no edge. */
export function bandFilter(low: number, high: number): Response {
  const edge = (ratio: number): number => 1 / Math.sqrt(1 + ratio ** (2 * EDGE_ORDER));
  return designFilter((hertz) => (low > 0 ? edge(low / hertz) : 1) * (high < SAMPLE_RATE / 2 ? edge(hertz / high) : 1));
}

/** Draws a gain of up to `decibels` either way at each octave, and joins them by straight lines. */
export function randomEqualiser(decibels: number, random: Random): Response {
  const gains = indices(OCTAVES + 1).map(() => random.uniform(-decibels, decibels));
  return designFilter((hertz) => {
    const place = Math.max(0, Math.log2(hertz / LOWEST_OCTAVE));
    const below = Math.min(OCTAVES - 1, Math.floor(place));
    return amplitudeRatio(gains[below]! + (place - below) * (gains[below + 1]! - gains[below]!));
  });
}

/** Scaled so that white noise keeps its level. */
export function withUnitEnergy({ taps, centre }: Response): Response {
  const norm = Math.sqrt(energyOf(taps));
  return { taps: taps.map((tap) => tap / norm), centre };
}

/** A direct sound, then noise that dies away: Polack's model of a room. */
export function syntheticRoom(rt60: Seconds, directDecibels: number, random: Random): Response {
  const taps = normalNoise(REFLECTION_GAP + Math.ceil(rt60 * SAMPLE_RATE), random).fill(0, 0, REFLECTION_GAP);
  const decay = amplitudeRatio(-60 / (rt60 * SAMPLE_RATE));
  for (let n = REFLECTION_GAP, envelope = 1; n < taps.length; n++, envelope *= decay) taps[n]! *= envelope;
  taps[0] = Math.sqrt(energyOf(taps)) * amplitudeRatio(directDecibels);
  return withUnitEnergy({ taps, centre: 0 });
}

/** A recorded response, whose strongest tap is taken for the direct sound. */
export function measuredRoom(taps: Float32Array): Response {
  return withUnitEnergy({ taps, centre: argmax(taps.map(Math.abs)) });
}
