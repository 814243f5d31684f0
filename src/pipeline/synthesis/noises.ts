// Sounds that no voice makes, but that a detector which has never met them takes for one.
import { amplitudeRatio } from '../../audio/decibels.js';
import { convolution, designFilter, type Response, randomEqualiser } from '../../audio/degrade/filters.js';
import { indices } from '../../core/collections.js';
import { frameAt, SAMPLE_RATE } from '../../core/frames.js';
import type { Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import { normalNoise } from '../../kernels/effects.js';
import { addInto, applied, normalised, silence } from './sound.js';

const CYCLE = 2048;
/** Samples between updates of an envelope or a pitch. */
const CONTROL = 32;

/** Noise under an envelope, which is given the share of the time that has passed, through a filter. */
function shapedNoise(
  seconds: Seconds,
  envelope: (share: number) => number,
  filter: Response,
  random: Random,
): Float32Array {
  const noise = normalNoise(frameAt(seconds, SAMPLE_RATE), random);
  for (let from = 0; from < noise.length; from += CONTROL) {
    const gain = envelope(from / noise.length);
    for (let i = from; i < Math.min(noise.length, from + CONTROL); i++) noise[i]! *= gain;
  }
  return normalised(applied(convolution(filter), noise));
}

function muffling(random: Random): Response {
  const [corner, order] = [random.logUniform(60, 6000), random.uniform(0.7, 2)];
  return designFilter((hertz) => 1 / (1 + (hertz / corner) ** order));
}

/** A click, a knock on the table or a pop on the microphone. */
export function knock(random: Random): Float32Array {
  return shapedNoise(random.logUniform(0.02, 0.35), (share) => Math.exp(-6 * share), muffling(random), random);
}

/** Breath on a microphone, or a page turning. */
export function rustle(random: Random): Float32Array {
  const skew = random.logUniform(0.5, 2);
  const swell = (share: number): number => Math.sin(Math.PI * share ** skew);
  return shapedNoise(random.logUniform(0.3, 1.6), swell, randomEqualiser(14, random), random);
}

/** Hands on a microphone, typing or wind: bursts that come as fast as a laugh's calls, but without their rhythm. */
export function fumble(random: Random): Float32Array {
  const [memory, knocks, swing] = [
    1 - random.logUniform(0.005, 0.1),
    random.logUniform(0.002, 0.04),
    random.uniform(2, 9),
  ];
  const ring = 1 - random.logUniform(0.03, 0.4);
  let [wander, impact] = [0, 0];
  const envelope = (share: number): number => {
    wander = memory * wander + Math.sqrt(1 - memory ** 2) * random.normal();
    impact = ring * impact + (random.chance(knocks) ? random.logUniform(1, 12) : 0);
    return Math.min(1, 10 * share, 10 * (1 - share)) * (amplitudeRatio(swing * wander) + impact);
  };
  return shapedNoise(random.logUniform(0.5, 7), envelope, muffling(random), random);
}

/** One period of a sine, or of an instrument with a random set of overtones. */
function timbre(highest: number, random: Random): Float32Array {
  const count = random.chance(0.35) ? 1 : Math.min(24, Math.floor(SAMPLE_RATE / 2 / highest));
  const [slope, spread] = [random.uniform(0, 12), random.uniform(0, 8)];
  const cycle = new Float32Array(CYCLE);
  for (let harmonic = 1; harmonic <= count; harmonic++) {
    const gain = amplitudeRatio(spread * random.normal() - slope * Math.log2(harmonic));
    for (let i = 0; i < CYCLE; i++) cycle[i]! += gain * Math.sin((2 * Math.PI * harmonic * i) / CYCLE);
  }
  return cycle;
}

interface Playing {
  readonly cycle: Float32Array;
  readonly attack: Seconds;
  /** Nepers a second. */
  readonly decay: number;
  /** Octaves to each side. */
  readonly vibrato: number;
  /** Octaves over a note. */
  readonly sweep: number;
}

function note({ cycle, attack, decay, vibrato, sweep }: Playing, hertz: number, seconds: Seconds): Float32Array {
  const samples = silence(seconds);
  let phase = 0;
  for (let from = 0; from < samples.length; from += CONTROL) {
    const time = from / SAMPLE_RATE;
    const octaves = vibrato * Math.sin(2 * Math.PI * 5.5 * time) + (sweep * time) / seconds;
    const step = (hertz * 2 ** octaves * CYCLE) / SAMPLE_RATE;
    const gain = Math.min(1, time / attack, (seconds - time) / attack) * Math.exp(-decay * time);
    for (let i = from; i < Math.min(samples.length, from + CONTROL); i++) {
      phase = (phase + step) % CYCLE;
      samples[i] = gain * cycle[phase | 0]!;
    }
  }
  return samples;
}

/** Beeps, dial and test tones, sweeps, or a tune on one instrument. */
export function tones(seconds: Seconds, random: Random): Float32Array {
  const base = random.logUniform(80, 1500);
  const playing = {
    cycle: timbre(2 * base, random),
    attack: random.logUniform(0.002, 0.06),
    decay: random.chance(0.6) ? 0 : random.uniform(0, 6),
    vibrato: random.chance(0.6) ? 0 : random.uniform(0, 0.04),
    sweep: random.chance(0.8) ? 0 : random.uniform(-2, 2),
  };
  const chord = random.chance(0.7) ? [1] : [1, random.uniform(1.08, 1.8)];
  const [length, rest] = [random.logUniform(0.06, 3), random.logUniform(0.01, 1.5)];
  const isTune = random.chance(0.6);
  const samples = silence(seconds);
  for (let start = random.uniform(0, 1); start < seconds; ) {
    const held = isTune ? length * random.pick([0.5, 1, 1, 2]) : length;
    const hertz = isTune ? base * 2 ** (random.pick(indices(13)) / 12) : base;
    for (const ratio of chord) addInto(samples, note(playing, hertz * ratio, held), start);
    start += held + (isTune && random.chance(0.7) ? 0 : rest);
  }
  return normalised(samples);
}
