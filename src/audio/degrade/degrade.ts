import { indices } from '../../core/collections.js';
import { UsageError } from '../../core/errors.js';
import { type Samples, through } from '../../core/frames.js';
import type { Random } from '../../core/random.js';
import { amplitudeRatio } from '../decibels.js';
import { amplify, clip, losePackets } from './amplitude.js';
import type { Effect } from './effect.js';
import { bandFilter, convolution, measuredRoom, randomEqualiser, syntheticRoom } from './filters.js';
import { addNoise, colouredNoise, levelOfSound, loopedSounds } from './noise.js';
import { throughOpus } from './opus.js';
import type { Amount, Degradation, DegradationStep } from './schema.js';
import { attainableSpeed, changeSpeed } from './speed.js';

export interface DegradeOptions {
  /** The RMS level of the whole recording, from `rmsLevel`. Noise and clipping are set against it and the gain so far. */
  readonly level: number;
  /** Only its keys count, so the same keys give the same degradation. */
  readonly random: Random;
  /** The sets of sounds and impulse responses, at 16 kHz, that `mix` and `response` steps name. */
  readonly sounds?: Readonly<Record<string, readonly Float32Array[]>>;
  readonly signal?: AbortSignal;
}

/** A step with a number in place of each range. */
type Drawn<Step> = { readonly [Key in keyof Step]: Step[Key] extends Amount ? number : Step[Key] };
type DrawnStep = Drawn<DegradationStep> & { readonly random: Random };

/** The steps that one recording gets. Each has its own generator, so changing one leaves the others as they were. */
function drawSteps(degradation: Degradation, random: Random): DrawnStep[] {
  return degradation.flatMap((step, index) => {
    const own = random.fork('degrade', index);
    if (own.uniform() >= step.probability) return [];
    const values = Object.entries(step).map(([key, value]) => [
      key,
      Array.isArray(value) ? own.fork(key).uniform(...value) : value,
    ]);
    return [{ ...Object.fromEntries(values), random: own }];
  });
}

/** How many times faster `degrade` plays a recording, given the same generator. Divide its labels' times by this. */
export function speedOf(degradation: Degradation, random: Random): number {
  const factors = drawSteps(degradation, random).map((step) =>
    step.kind === 'speed' ? attainableSpeed(step.factor) : 1,
  );
  return factors.reduce((product, factor) => product * factor, 1);
}

/** `count` sounds of a set, all different as far as it has enough. */
function drawSounds({ sounds }: DegradeOptions, name: string, count: number, random: Random): Float32Array[] {
  const set = sounds && Object.hasOwn(sounds, name) ? sounds[name]! : [];
  const audible = random.shuffled(set.filter((sound) => levelOfSound(sound) > 0));
  if (audible.length === 0)
    throw new UsageError(`a degradation draws on the sounds "${name}", but none were given, or all are silent`);
  return indices(count).map((index) => audible[index % audible.length]!);
}

function createEffect(step: Exclude<DrawnStep, { kind: 'opus' }>, level: number, options: DegradeOptions): Effect {
  const { random } = step;
  switch (step.kind) {
    case 'gain':
      return amplify(amplitudeRatio(step.db));
    case 'noise':
      return addNoise(colouredNoise(step.slope, random), level * amplitudeRatio(-step.snr));
    case 'mix': {
      const sounds = drawSounds(options, step.from, Math.round(step.count), random);
      return addNoise(loopedSounds(sounds, random), level * amplitudeRatio(-step.snr));
    }
    case 'reverb':
      return convolution(syntheticRoom(step.rt60, step.direct, random));
    case 'response':
      return convolution(measuredRoom(drawSounds(options, step.from, 1, random)[0]!));
    case 'band':
      return convolution(bandFilter(step.low, step.high));
    case 'equaliser':
      return convolution(randomEqualiser(step.db, random));
    case 'clip':
      return clip(level * amplitudeRatio(step.headroom));
    case 'speed':
      return changeSpeed(step.factor);
    case 'packetLoss':
      return losePackets(step.rate, step.burst, random);
  }
}

/** Passes a recording through the steps of a degradation. Only `speed` moves the sound in time or changes its length. */
export async function* degrade(
  samples: Samples,
  degradation: Degradation,
  options: DegradeOptions,
): AsyncGenerator<Float32Array> {
  let stream = samples;
  let { level } = options;
  for (const step of drawSteps(degradation, options.random)) {
    stream =
      step.kind === 'opus'
        ? throughOpus(stream, step.kbps, options.signal)
        : through(stream, createEffect(step, level, options));
    if (step.kind === 'gain') level *= amplitudeRatio(step.db);
  }
  for await (const block of stream) if (block.length > 0) yield block;
}
