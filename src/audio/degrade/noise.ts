import type { Random } from '../../core/random.js';
import { CONVOLUTION_STEP, Convolver, normalNoise } from '../../kernels/effects.js';
import { amplitudeRatio } from '../decibels.js';
import { energyOf } from '../levels.js';
import { Queue } from '../queue.js';
import { blockByBlock, type Effect } from './effect.js';
import { designFilter, withUnitEnergy } from './filters.js';

/** Gives the next samples of an endless sound whose RMS level is 1. They are valid until the next call. */
export type NoiseSource = (count: number) => Float32Array;

/** Noise is made in batches of one size, so that it does not depend on the sizes asked for. */
const BATCH = 4 * CONVOLUTION_STEP;
/** Coloured noise is flat below this frequency. Its power would otherwise lie where nobody hears it. */
const COLOUR_FROM = 60;

const soundLevels = new WeakMap<Float32Array, number>();

/** Gaussian noise whose spectrum changes by `slope` decibels an octave. */
export function colouredNoise(slope: number, random: Random): NoiseSource {
  const gainAt = (hertz: number): number => amplitudeRatio(slope * Math.log2(Math.max(1, hertz / COLOUR_FROM)));
  const colour = slope === 0 ? undefined : new Convolver(withUnitEnergy(designFilter(gainAt)).taps);
  // Fills the filter, so that the noise starts at its full level.
  colour?.apply(normalNoise(CONVOLUTION_STEP, random));
  const made = new Queue();
  return (count) => {
    while (made.length < count) {
      const white = normalNoise(BATCH, random);
      made.append(colour?.apply(white) ?? white);
    }
    return made.take(count);
  };
}

/** The RMS level of a sound that many recordings draw on. */
export function levelOfSound(sound: Float32Array): number {
  const level = soundLevels.get(sound) ?? Math.sqrt(energyOf(sound) / Math.max(1, sound.length));
  soundLevels.set(sound, level);
  return level;
}

/** Sounds at equal levels, each looped from a random place. None may be silent. */
export function loopedSounds(sounds: readonly Float32Array[], random: Random): NoiseSource {
  const places = sounds.map((sound) => random.integer(sound.length));
  return (count) => {
    const sum = new Float32Array(count);
    for (const [index, sound] of sounds.entries()) {
      places[index] = addLoop(sum, sound, places[index]!, 1 / (levelOfSound(sound) * Math.sqrt(sounds.length)));
    }
    return sum;
  };
}

/** Returns the place in `sound` at which to go on. */
function addLoop(sum: Float32Array, sound: Float32Array, start: number, gain: number): number {
  let place = start;
  for (let n = 0; n < sum.length; n++) {
    sum[n]! += gain * sound[place]!;
    if (++place === sound.length) place = 0;
  }
  return place;
}

export function addNoise(source: NoiseSource, level: number): Effect {
  return blockByBlock((samples) => {
    const noise = source(samples.length);
    for (let n = 0; n < samples.length; n++) samples[n]! += level * noise[n]!;
  });
}
