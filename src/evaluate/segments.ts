// Scores of classified segments. UAR is the mean recall of the classes that occur; WAR is the accuracy.
import { indices, sum } from '../core/collections.js';
import { Random } from '../core/random.js';
import { addUp, Bootstrap, estimates, type Origin } from './bootstrap.js';
import { meanScore, type PairedTest, ratio, type Score, type SegmentScores } from './scores.js';

const PERMUTATIONS = 9999;

export interface ScoredSegment extends Origin {
  /** The index of its true class. */
  readonly label: number;
}

/** `counts` holds a sum for each class and then each class's size; this divides the one by the other. */
function perClass(counts: Float64Array): Score[] {
  const classes = counts.length / 2;
  return indices(classes).map((label) => ratio(counts[label]!, counts[classes + label]!));
}

function tally(counts: Float64Array, label: number, credit: number): void {
  counts[label]! += credit;
  counts[counts.length / 2 + label]!++;
}

/** UAR alone, for validation. 0 without segments. */
export function unweightedRecall(labels: ArrayLike<number>, predicted: ArrayLike<number>, classes: number): number {
  const counts = new Float64Array(2 * classes);
  for (let i = 0; i < labels.length; i++) tally(counts, labels[i]!, Number(predicted[i] === labels[i]));
  return meanScore(perClass(counts)) ?? 0;
}

export function scoreSegments(
  segments: readonly ScoredSegment[],
  predicted: ArrayLike<number>,
  classes: readonly string[],
  seed: number,
): SegmentScores {
  const bootstrap = new Bootstrap(segments, seed, 'segment');
  const tallies = bootstrap.tallies(2 * classes.length);
  const confusion = classes.map(() => classes.map(() => 0));
  for (const [i, { label }] of segments.entries()) {
    tally(tallies[bootstrap.groupOf[i]!]!, label, Number(predicted[i] === label));
    confusion[label]![predicted[i]!]!++;
  }
  const draws = bootstrap.draw(tallies, (counts) => ({
    uar: meanScore(perClass(counts)),
    war: ratio(sum(counts.subarray(0, classes.length)), sum(counts.subarray(classes.length))),
  }));
  return {
    ...estimates(draws),
    classes: [...classes],
    recalls: perClass(addUp(tallies)),
    confusion,
    segments: segments.length,
    resampling: bootstrap.resampling,
  };
}

/** The two-sided chance of a sum this far from 0 if each term could as well have had the other sign. */
function signFlipTest(terms: readonly number[], random: Random): number {
  // The margin keeps rounding from breaking ties.
  const observed = Math.abs(sum(terms)) - 1e-12;
  let extreme = 1;
  for (let permutation = 0; permutation < PERMUTATIONS; permutation++) {
    let total = 0;
    for (const term of terms) total += random.uniform() < 0.5 ? term : -term;
    if (Math.abs(total) >= observed) extreme++;
  }
  return extreme / (PERMUTATIONS + 1);
}

/**
 * A system's UAR less a baseline's on the same segments, with a paired bootstrap interval. `p` comes from a
 * permutation test that swaps the two systems' answers for whole speakers, or whatever else is resampled.
 */
export function pairedTest(
  segments: readonly ScoredSegment[],
  predicted: ArrayLike<number>,
  baseline: ArrayLike<number>,
  classes: readonly string[],
  seed: number,
): PairedTest {
  const bootstrap = new Bootstrap(segments, seed, 'segment');
  const tallies = bootstrap.tallies(2 * classes.length);
  for (const [i, { label }] of segments.entries())
    tally(tallies[bootstrap.groupOf[i]!]!, label, Number(predicted[i] === label) - Number(baseline[i] === label));
  const sizes = addUp(tallies).subarray(classes.length);
  const gains = tallies.map((counts) => sum(sizes.map((size, label) => ratio(counts[label]!, size) ?? 0)));
  return {
    ...estimates(bootstrap.draw(tallies, (counts) => ({ difference: meanScore(perClass(counts)) }))),
    p: signFlipTest(
      gains.filter((gain) => gain !== 0),
      new Random(seed, 'paired test'),
    ),
  };
}
