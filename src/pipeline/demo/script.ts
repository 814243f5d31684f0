import { indices } from '../../core/collections.js';
import { GARBAGE, type LabelledInterval } from '../../core/events.js';
import type { Interval, Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';

export const DEMO_CLASSES = [GARBAGE, 'laughter', 'filler', 'consent'] as const;
export type DemoClass = (typeof DEMO_CLASSES)[number];

/** A consonant and a vowel, from which both the voice and the mouth follow. */
export interface Syllable extends Interval {
  readonly onset: 'none' | 'breath' | 'hiss' | 'lips';
  /** How far the jaw opens, from 0 (a hum) to 1. */
  readonly open: number;
  /** From -1, as in "oo", to 1, as in "ee". */
  readonly spread: number;
  /** Octaves above the speaker's usual pitch, and the change by its end. */
  readonly pitch: number;
  readonly glide: number;
  readonly loudness: number;
  /** The share of breath in the vowel. */
  readonly breath: number;
}

export type Gesture = 'none' | 'smile' | 'ponder' | 'nod';

/** One labelled segment. */
interface Utterance extends LabelledInterval {
  readonly syllables: readonly Syllable[];
  readonly gesture: Gesture;
  /** How marked the gesture is, up to 1. */
  readonly emphasis: number;
}

/** All that one person does in one recording. */
export interface Script {
  readonly utterances: readonly Utterance[];
  readonly duration: Seconds;
}

type Sound = Omit<Syllable, keyof Interval> & { readonly length: Seconds };

const USUAL_GESTURE: Record<DemoClass, Gesture> = {
  garbage: 'none',
  laughter: 'smile',
  filler: 'ponder',
  consent: 'nod',
};

/** How often the voice, and independently the face, behaves as in a class picked at random: so neither is enough. */
const ATYPICAL_VOICE = 0.15;
const ATYPICAL_FACE = 0.2;

function words(random: Random): Sound[] {
  return indices(1 + random.integer(4)).map(() => ({
    length: random.uniform(0.13, 0.24),
    onset: random.pick(['hiss', 'hiss', 'lips', 'lips', 'breath', 'none'] as const),
    open: random.uniform(0.15, 0.9),
    spread: random.uniform(-1, 1),
    pitch: random.uniform(-0.1, 0.35),
    glide: random.uniform(-0.25, 0.15),
    loudness: random.uniform(0.6, 1),
    breath: 0.05,
  }));
}

function laugh(random: Random): Sound[] {
  const pulse = {
    onset: 'breath',
    open: random.uniform(0.3, 1),
    spread: 0.4,
    glide: -0.2,
    breath: random.uniform(0.15, 0.6),
  } as const;
  const pitch = random.uniform(0.3, 0.9);
  const length = random.uniform(0.14, 0.19);
  return indices(2 + random.integer(3)).map((n) => ({
    ...pulse,
    length,
    pitch: pitch - 0.1 * n,
    loudness: 1 - 0.17 * n,
  }));
}

/** "Uh" or "um". */
function hesitation(random: Random): Sound[] {
  const level = { onset: 'none', spread: 0, pitch: random.uniform(-0.2, 0.05), glide: -0.04, breath: 0.05 } as const;
  const vowel = { ...level, length: random.uniform(0.28, 0.5), open: random.uniform(0.35, 0.6), loudness: 0.65 };
  return random.uniform() < 0.5 ? [vowel] : [vowel, { ...level, length: 0.16, open: 0, loudness: 0.5 }];
}

/** "Mm-hmm" or "uh-huh". */
function agreement(random: Random): Sound[] {
  const vowel = { open: random.pick([0, 0, 0.45]), spread: 0, loudness: random.uniform(0.4, 0.7), breath: 0.1 };
  return [
    { ...vowel, length: random.uniform(0.14, 0.2), onset: 'none', pitch: -0.1, glide: 0 },
    { ...vowel, length: random.uniform(0.2, 0.3), onset: 'breath', pitch: 0.05, glide: random.uniform(0.1, 0.4) },
  ];
}

const SOUNDS: Record<DemoClass, (random: Random) => Sound[]> = {
  garbage: words,
  laughter: laugh,
  filler: hesitation,
  consent: agreement,
};

/** One utterance for each of the `labels`, in order, with pauses between them. */
export function writeScript(labels: readonly DemoClass[], random: Random): Script {
  let time = 0.3;
  const utterances = labels.map((label) => {
    const typicalUnless = (chance: number): DemoClass =>
      random.uniform() < chance ? random.pick(DEMO_CLASSES) : label;
    const start = time;
    const syllables = SOUNDS[typicalUnless(ATYPICAL_VOICE)](random).map(({ length, ...sound }) => {
      time += length;
      return { ...sound, start: time - length, end: time };
    });
    const gesture = USUAL_GESTURE[typicalUnless(ATYPICAL_FACE)];
    const utterance = { label, start, end: time, syllables, gesture, emphasis: random.uniform(0.6, 1) };
    time += random.uniform(0.2, 0.35);
    return utterance;
  });
  return { utterances, duration: time };
}

/** 1 within `span` and 0 outside it, with a smooth change of `fade` seconds centred on each end. */
export function envelope(span: Interval, time: Seconds, fade: Seconds): number {
  const inside = Math.min(time - span.start, span.end - time) / fade;
  return Math.abs(inside) < 0.5 ? (1 + Math.sin(Math.PI * inside)) / 2 : Number(inside > 0);
}

/** The part of a syllable after its consonant. */
export function vowelOf({ start, end, onset }: Syllable): Interval {
  return { start: start + (onset === 'none' ? 0 : 0.06), end };
}
