// Tells people's own microphones from copies of one sound, and a person's sounds from those that bleed in. It all rests
// on levels in decibels, 100 a second: someone is louder in their own microphone than in anyone else's.

import { decibelsOf, powerRatio } from '../../audio/decibels.js';
import { SILENCE_DB } from '../../audio/levels.js';
import { indices } from '../../core/collections.js';
import { FRAME_RATE, frameRange } from '../../core/frames.js';
import type { Interval } from '../../core/interval.js';
import { quantile } from '../../core/typed-arrays.js';

/** Levels are compared over this many frames, which evens out the delays and echoes of a room. */
const WINDOW = 20;
/** A window counts when it lies within this many decibels of the loud ones. */
const ACTIVE = 25;
/** Two channels are two people when each leads at times by `LEAD` decibels, and the two leads add up to `SWING`. */
const LEAD = 3;
const SWING = 11;
/** "At times" is this share of the windows that count, and two at least. */
const AT_TIMES = 0.003;
/** A frame is a person's own when it is this many decibels above what would bleed in. */
const MARGIN = 6;
/** Bleed may come this many frames early or late. */
const DELAY = 3;
/** A sound is a person's own when such frames hold this share of its power. */
const OWN_SHARE = 0.3;

function windowLevels(levels: Float32Array): Float32Array {
  return Float32Array.from(indices(Math.floor(levels.length / WINDOW)), (window) => {
    let power = 0;
    for (let frame = window * WINDOW; frame < (window + 1) * WINDOW; frame++) power += powerRatio(levels[frame]!);
    return decibelsOf(power / WINDOW);
  });
}

/** By how much `a` is louder than `b`, in each window in which either is active. */
function leads(a: Float32Array, b: Float32Array): Float32Array {
  const louder = a.map((level, window) => Math.max(level, b[window] ?? SILENCE_DB));
  const threshold = (quantile(louder, 0.99) ?? 0) - ACTIVE;
  return a.map((level, window) => level - (b[window] ?? SILENCE_DB)).filter((_, window) => louder[window]! > threshold);
}

function areTwoPeople(a: Float32Array, b: Float32Array): boolean {
  const sorted = leads(a, b).sort();
  const rank = Math.max(1, Math.floor(AT_TIMES * sorted.length));
  const [ofB, ofA] = [-(sorted[rank] ?? 0), sorted.at(-1 - rank) ?? 0];
  return Math.min(ofA, ofB) >= LEAD && ofA + ofB >= SWING;
}

/** The channels that each belong to one person, or none. Copies, dead channels and a mix of the others are left out. */
export function ownChannels(levels: readonly Float32Array[]): number[] {
  const windows = levels.map(windowLevels);
  const apart = windows.map((a) => windows.map((b) => a !== b && areTwoPeople(a, b)));
  const partners = (channel: number): number => apart[channel]!.filter(Boolean).length;
  const own: number[] = [];
  for (const channel of indices(levels.length).sort((a, b) => partners(b) - partners(a)))
    if (own.every((other) => apart[channel]![other])) own.push(channel);
  return own.length > 1 ? own.sort((a, b) => a - b) : [];
}

/** How much of each microphone's sound reaches the others. */
export class Bleed {
  /** `losses[from][to]`, in decibels: the usual lead of `from` where it leads, and so never below 0. */
  private readonly losses: readonly (readonly number[])[];

  constructor(private readonly levels: readonly Float32Array[]) {
    const windows = levels.map(windowLevels);
    this.losses = windows.map((from) =>
      windows.map(
        (to) =>
          quantile(
            leads(from, to).filter((lead) => lead > 0),
            0.5,
          ) ?? Number.POSITIVE_INFINITY,
      ),
    );
  }

  /** Whether a span of one microphone's sound is more than what the others would put there. */
  isOwn(voice: number, span: Interval): boolean {
    const { from, to } = frameRange(span, FRAME_RATE);
    let own = 0;
    let all = 0;
    for (let frame = from; frame < to; frame++) {
      const level = this.levels[voice]![frame] ?? SILENCE_DB;
      all += powerRatio(level);
      if (level >= this.ceiling(voice, frame)) own += powerRatio(level);
    }
    return own >= OWN_SHARE * all;
  }

  /** The most that bleed could explain in a frame. It stays under its source, so a sound always has an owner. */
  private ceiling(voice: number, frame: number): number {
    let ceiling = Number.NEGATIVE_INFINITY;
    for (const [other, levels] of this.levels.entries()) {
      const loss = this.losses[other]![voice]!;
      const source = Math.max(...levels.subarray(Math.max(0, frame - DELAY), frame + DELAY + 1));
      ceiling = Math.max(ceiling, source - Math.max(loss / 2, loss - MARGIN));
    }
    return ceiling;
  }
}
