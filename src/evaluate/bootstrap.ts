// Percentile bootstrap. Every score is a function of counts that add up over speakers or recordings, so a resample
// adds up those counts with new weights and never goes back to the frames.
import { distinct } from '../core/collections.js';
import { Random } from '../core/random.js';
import type { Bounds, Resampling, Score } from './scores.js';

const RESAMPLES = 1000;
/**
 * More units than this are dealt at random into this many groups. The groups are still independent and alike, so the
 * intervals keep their meaning, and their cost stops growing with the corpus.
 */
const MAX_GROUPS = 200;

/** Where a segment or recording comes from. */
export interface Origin {
  readonly speaker: string;
  readonly recording: string;
}

/** A score on all the data, and on each resample. */
export interface Draws {
  readonly value: Score;
  readonly resamples: readonly Score[];
}

export type Estimates<Name extends string> = Record<Name, Score> & { intervals: Record<Name, Bounds> };

function chooseUnits(items: readonly Origin[], finest: Resampling['unit']): [Resampling['unit'], string[]] {
  const speakers = items.map((item) => item.speaker);
  if (distinct(speakers).length > 1) return ['speaker', speakers];
  const recordings = items.map((item) => item.recording);
  if (finest === 'recording' || distinct(recordings).length > 1) return ['recording', recordings];
  return ['segment', items.map((_, index) => String(index))];
}

/** Resamples speakers where there are several, else recordings, else (if `finest` allows) the items themselves. */
export class Bootstrap {
  readonly resampling: Resampling;
  readonly groups: number;
  /** The group of each item. */
  readonly groupOf: readonly number[];
  /** How often each resample draws each group. All scores share them, so that their draws can be combined. */
  private readonly weights: readonly Uint8Array[];

  constructor(items: readonly Origin[], seed: number, finest: Resampling['unit']) {
    const random = new Random(seed, 'bootstrap');
    const [unit, keys] = chooseUnits(items, finest);
    const units = random.shuffled(distinct(keys).sort());
    const groupOfKey = new Map(units.map((key, index) => [key, index % MAX_GROUPS]));
    this.resampling = { unit, count: units.length };
    this.groups = Math.min(units.length, MAX_GROUPS);
    this.groupOf = keys.map((key) => groupOfKey.get(key)!);
    this.weights = Array.from({ length: this.groups > 1 ? RESAMPLES : 0 }, () => {
      const weights = new Uint8Array(this.groups);
      for (let draw = 0; draw < this.groups; draw++) weights[random.integer(this.groups)]!++;
      return weights;
    });
  }

  /** Zeroed counts for each group. */
  tallies(width: number): Float64Array[] {
    return Array.from({ length: Math.max(1, this.groups) }, () => new Float64Array(width));
  }

  /** The scores that `measure` gives for the sum of the groups' counts, and for each resample's sum. */
  draw<Name extends string>(
    tallies: readonly Float64Array[],
    measure: (counts: Float64Array) => Record<Name, Score>,
  ): Record<Name, Draws> {
    const whole = measure(addUp(tallies));
    const resamples = this.weights.map((weights) => measure(addUp(tallies, weights)));
    return mapValues(whole, (value, name) => ({ value, resamples: resamples.map((scores) => scores[name]) }));
  }
}

/** The sum of the groups' counts, each taken once or as often as `weights` says. */
export function addUp(tallies: readonly Float64Array[], weights?: ArrayLike<number>): Float64Array {
  const total = new Float64Array(tallies[0]!.length);
  for (let group = 0; group < tallies.length; group++) {
    const weight = weights ? weights[group]! : 1;
    if (weight === 0) continue;
    const counts = tallies[group]!;
    for (let i = 0; i < total.length; i++) total[i]! += weight * counts[i]!;
  }
  return total;
}

/** Scores beside their 95% intervals. */
export function estimates<Name extends string>(draws: Record<Name, Draws>): Estimates<Name> {
  return { ...mapValues(draws, ({ value }) => value), intervals: mapValues(draws, interval) };
}

function interval({ resamples }: Draws): Bounds {
  const sorted = Float64Array.from(resamples.filter((value) => value !== null)).sort();
  const tail = Math.floor(sorted.length * 0.025);
  return sorted.length > 0 ? [sorted[tail]!, sorted[sorted.length - 1 - tail]!] : null;
}

function mapValues<Name extends string, From, To>(
  record: Record<Name, From>,
  change: (value: From, name: Name) => To,
): Record<Name, To> {
  const names = Object.keys(record) as Name[];
  return Object.fromEntries(names.map((name) => [name, change(record[name], name)])) as Record<Name, To>;
}
