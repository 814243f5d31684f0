import { frameAt, SAMPLE_RATE } from '../../core/frames.js';
import type { Random } from '../../core/random.js';
import { envelope, type Script, type Syllable, vowelOf } from './script.js';

export interface Voice {
  /** The usual fundamental frequency, in hertz. */
  readonly pitch: number;
  /** The factor on its formants: a shorter throat has higher ones. */
  readonly timbre: number;
  readonly level: number;
  /** The standard deviation of the room's noise. */
  readonly noise: number;
}

const FADE = 0.03;

export function randomVoice(random: Random): Voice {
  const height = random.uniform();
  return {
    pitch: 100 * 2.2 ** height,
    timbre: 0.95 + 0.2 * height,
    level: random.uniform(0.15, 0.3),
    noise: random.uniform(0.001, 0.004),
  };
}

/** A two-pole filter with a gain of one at 0 Hz. */
function resonator(frequency: number, bandwidth: number): (sample: number) => number {
  const radius = Math.exp((-Math.PI * bandwidth) / SAMPLE_RATE);
  const first = 2 * radius * Math.cos((2 * Math.PI * frequency) / SAMPLE_RATE);
  const second = -radius * radius;
  const past = new Float64Array(2);
  return (sample) => {
    const output = (1 - first - second) * sample + first * past[0]! + second * past[1]!;
    past[1] = past[0]!;
    past[0] = output;
    return output;
  };
}

/** The sound of a script at `SAMPLE_RATE`, by formant synthesis: a buzz and breath through three resonances. */
export function speak(script: Script, voice: Voice, random: Random): Float32Array {
  const samples = new Float32Array(frameAt(script.duration, SAMPLE_RATE)).map(() => voice.noise * random.normal());
  for (const syllable of script.utterances.flatMap(({ syllables }) => syllables)) {
    addSyllable(samples, syllable, voice, random);
  }
  return samples;
}

function addSyllable(samples: Float32Array, syllable: Syllable, voice: Voice, random: Random): void {
  const { start, end, onset, open, spread, pitch, glide, loudness, breath } = syllable;
  const damping = open === 0 ? 5 : 1;
  const first = resonator(voice.timbre * (260 + 540 * open), 110);
  const second = resonator(voice.timbre * (1450 + 600 * spread), 130 * damping);
  const third = resonator(voice.timbre * 2600, 200 * damping);
  const hiss = resonator(5000, 1500);
  const vowel = vowelOf(syllable);
  const consonant = { start, end: vowel.start };
  const last = Math.min(samples.length, (end + FADE) * SAMPLE_RATE);
  let phase = 0;
  for (let index = frameAt(start - FADE, SAMPLE_RATE); index < last; index++) {
    const time = index / SAMPLE_RATE;
    const noise = random.uniform(-1, 1);
    const octaves = pitch + (glide * (time - start)) / (end - start);
    phase = (phase + (voice.pitch * 2 ** octaves * (1 + 0.1 * noise)) / SAMPLE_RATE) % 1;
    const voiced = envelope(vowel, time, FADE) * ((1 - breath) * (1 - 2 * phase) + breath * noise);
    const unvoiced = envelope(consonant, time, FADE) * noise;
    const throat = third(second(first(voiced + (onset === 'breath' ? 0.25 * unvoiced : 0))));
    samples[index]! += voice.level * loudness * (0.5 * throat + (onset === 'hiss' ? 0.06 * hiss(unvoiced) : 0));
  }
}
