// Frame scores of one class against the rest. AUC counts a tie as half, and average precision is the step-wise sum, both
// as in scikit-learn. Only the positive frames are sorted; every frame is then counted in its place among them.
import { indices } from '../core/collections.js';
import type { Frames } from '../core/frames.js';
import { type Bootstrap, type Draws, estimates } from './bootstrap.js';
import { type FrameScores, meanScore, ratio, type Score } from './scores.js';

/** Resamples merge the positives' scores into at most this many levels. */
const RESAMPLED_LEVELS = 128;
/** The least distance between two stored points of a ROC curve. */
const ROC_STEP = 0.01;

export interface ScoredFrames {
  /** A column for each class, garbage first. */
  readonly posteriors: Frames;
  /** Each row's class, or -1 where it is not scored. */
  readonly targets: Int16Array;
  readonly audible?: Uint8Array;
}

/** The distinct scores of a class's positive frames, highest first. */
class Levels {
  readonly count: number;
  private readonly values: Float32Array;
  /** Scores from 1 down to 0 are cut into `count` equal slots. This holds each slot's first level, to shorten searches. */
  private readonly starts: Int32Array;

  constructor(recordings: readonly ScoredFrames[], label: number) {
    const scores: number[] = [];
    for (const { posteriors, targets } of recordings)
      for (let row = 0; row < posteriors.rows; row++)
        if (targets[row] === label) scores.push(posteriors.data[row * posteriors.columns.length + label]!);
    const sorted = new Float32Array(scores).sort().reverse();
    this.values = sorted.filter((level, index) => level !== sorted[index - 1]);
    this.count = this.values.length;
    this.starts = new Int32Array(this.count + 2);
    for (const level of this.values) this.starts[this.slotOf(level) + 1]!++;
    for (let slot = 1; slot < this.starts.length; slot++) this.starts[slot]! += this.starts[slot - 1]!;
  }

  /** Bin 2k + 1 holds the scores equal to level k, and bin 2k those between it and the level above. */
  binOf(score: number): number {
    const slot = this.slotOf(score);
    let low = this.starts[slot]!;
    let high = this.starts[slot + 1]!;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.values[middle]! > score) low = middle + 1;
      else high = middle;
    }
    return 2 * low + (low < this.count && this.values[low] === score ? 1 : 0);
  }

  private slotOf(score: number): number {
    return (Math.min(1, Math.max(0, 1 - score)) * this.count) | 0;
  }
}

/** A histogram holds two counts for each bin: negatives, then positives. */
function histogramSize(levels: number): number {
  return 2 * (2 * levels + 1);
}

/** Calls `count` with the histogram index of each scored frame. */
function countFrames(
  { posteriors, targets }: ScoredFrames,
  label: number,
  levels: Levels,
  count: (index: number) => void,
): void {
  const width = posteriors.columns.length;
  for (let row = 0; row < posteriors.rows; row++)
    if (targets[row]! >= 0)
      count(2 * levels.binOf(posteriors.data[row * width + label]!) + (targets[row] === label ? 1 : 0));
}

/** For each index of a histogram, its index in one with `merged` levels. */
function mergedIndices(levels: number, merged: number): Uint16Array {
  const mergedLevel = (level: number): number => (level === levels ? merged : Math.floor((level * merged) / levels));
  return new Uint16Array(histogramSize(levels)).map((_, index) => {
    const level = index >> 2;
    const between = (index & 2) === 0 && (level === 0 || mergedLevel(level - 1) !== mergedLevel(level));
    return 4 * mergedLevel(level) + (between ? 0 : 2) + (index & 1);
  });
}

function measure(histogram: Float64Array): Record<'auc' | 'averagePrecision', Score> {
  let negatives = 0;
  let positives = 0;
  let orderedPairs = 0;
  let precisions = 0;
  for (let index = 0; index < histogram.length; index += 2) {
    const found = histogram[index + 1]!;
    orderedPairs += histogram[index]! * (positives + found / 2);
    negatives += histogram[index]!;
    positives += found;
    if (found > 0) precisions += (found * positives) / (positives + negatives);
  }
  return { auc: ratio(orderedPairs, positives * negatives), averagePrecision: ratio(precisions, positives) };
}

function curve(histogram: Float64Array): Pick<FrameScores, 'positives' | 'negatives' | 'roc'> {
  let negatives = 0;
  let positives = 0;
  for (let index = 0; index < histogram.length; index += 2) {
    negatives += histogram[index]!;
    positives += histogram[index + 1]!;
  }
  if (positives === 0 || negatives === 0) return { positives, negatives, roc: [] };
  const roc: [number, number][] = [[0, 0]];
  let x = 0;
  let y = 0;
  for (let index = 0; index < histogram.length; index += 2) {
    x += histogram[index]! / negatives;
    y += histogram[index + 1]! / positives;
    const [lastX, lastY] = roc.at(-1)!;
    if (x + y >= lastX + lastY + ROC_STEP) roc.push([Number(x.toFixed(4)), Number(y.toFixed(4))]);
  }
  if (roc.at(-1)!.some((rate) => rate < 1)) roc.push([1, 1]);
  return { positives, negatives, roc };
}

/** Moves draws from merged levels by the little that merging changed the score on all the data. */
function recentred({ value, resamples }: Draws, exact: Score): Draws {
  const shift = (exact ?? 0) - (value ?? 0);
  return {
    value: exact,
    resamples: resamples.map((draw) => (draw === null ? null : Math.min(1, Math.max(0, draw + shift)))),
  };
}

/** One class's frame scores, and the draws of its AUC for the interval of a mean over classes. */
export function scoreFrames(
  recordings: readonly ScoredFrames[],
  label: number,
  bootstrap: Bootstrap,
): { scores: FrameScores; auc: Draws } {
  const levels = new Levels(recordings, label);
  const mergedLevels = Math.min(levels.count, RESAMPLED_LEVELS);
  const merged = mergedIndices(levels.count, mergedLevels);
  const histogram = new Float64Array(histogramSize(levels.count));
  const tallies = bootstrap.tallies(histogramSize(mergedLevels));
  for (const [i, recording] of recordings.entries()) {
    const tally = tallies[bootstrap.groupOf[i]!]!;
    countFrames(recording, label, levels, (index) => {
      histogram[index]!++;
      tally[merged[index]!]!++;
    });
  }
  const exact = measure(histogram);
  const draws = bootstrap.draw(tallies, measure);
  const auc = recentred(draws.auc, exact.auc);
  const averagePrecision = recentred(draws.averagePrecision, exact.averagePrecision);
  return { scores: { ...estimates({ auc, averagePrecision }), ...curve(histogram) }, auc };
}

/** UAAUC alone, for validation: the mean AUC of the classes that occur, garbage aside. */
export function frameUaauc(recordings: readonly ScoredFrames[]): Score {
  const labels = indices(recordings[0]?.posteriors.columns.length ?? 0).slice(1);
  return meanScore(
    labels.map((label) => {
      const levels = new Levels(recordings, label);
      const histogram = new Float64Array(histogramSize(levels.count));
      for (const recording of recordings) countFrames(recording, label, levels, (index) => histogram[index]!++);
      return measure(histogram).auc;
    }),
  );
}
