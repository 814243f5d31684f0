// How much each stream's network counts in a late fusion.
import { indices, sum } from '../core/collections.js';

/** A network's logits for frames that it did not learn from, and their classes. */
export interface HeldOut {
  readonly logits: Float32Array;
  readonly targets: Int16Array;
  /** How many sequences the frames are from. Frames of one sequence are little more evidence than one frame. */
  readonly sequences: number;
}

/** Logits, row after row, with a class for each row or -1. */
interface Scored {
  readonly input: Float32Array;
  readonly targets: Int16Array;
}

/** More frames than this would not change a weight. */
const MOST_FRAMES = 20_000;
const WEIGHTS = [0, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.4, 2];
/** The first stream decides alone where the others are lost, so it is never switched off. */
const LEAST_FIRST = 0.2;
/** Draws the weights towards the expected ones, in nats, so that a small dev part moves them only on clear evidence. */
const PRIOR = 2;

/** An even sample of the scored frames. It depends on the targets alone, so each stream gives the same frames. */
export function heldOutOf(sequences: readonly Scored[]): HeldOut {
  const scored = sum(sequences.map(({ targets }) => targets.filter((target) => target >= 0).length));
  const step = Math.ceil(scored / MOST_FRAMES);
  const logits: number[] = [];
  const kept: number[] = [];
  let seen = 0;
  for (const { input, targets } of sequences) {
    const width = input.length / targets.length;
    for (const [row, target] of targets.entries()) {
      if (target < 0 || seen++ % step !== 0) continue;
      logits.push(...input.subarray(row * width, (row + 1) * width));
      kept.push(target);
    }
  }
  return { logits: Float32Array.from(logits), targets: Int16Array.from(kept), sequences: sequences.length };
}

/**
 * The weights whose sum of logits has the least cross-entropy, by coordinate descent on a grid. `posteriors` turns
 * logits into a probability for each class, and `classWeights` say how much a frame of each counts.
 */
export function weighStreams(
  streams: readonly HeldOut[],
  expected: readonly number[],
  posteriors: (logits: Float32Array) => Float32Array,
  classWeights: readonly number[],
): number[] {
  const { targets, sequences, logits } = streams[0]!;
  const perFrame = sequences / sum(Array.from(targets, (target) => classWeights[target]!));
  const cost = (weights: readonly number[]): number => {
    const fused = new Float32Array(logits.length);
    for (const [index, weight] of weights.entries())
      for (let at = 0; at < fused.length; at++) fused[at]! += weight * streams[index]!.logits[at]!;
    const odds = posteriors(fused);
    let loss = 0;
    for (const [row, target] of targets.entries())
      loss -= classWeights[target]! * Math.log(Math.max(1e-30, odds[row * classWeights.length + target]!));
    return loss * perFrame + PRIOR * sum(weights.map((weight, index) => (weight - expected[index]!) ** 2));
  };
  let best = [...expected];
  let least = cost(best);
  for (let before = Number.POSITIVE_INFINITY; least < before; ) {
    before = least;
    for (const index of indices(best.length)) {
      for (const weight of WEIGHTS.filter((each) => index > 0 || each >= LEAST_FIRST)) {
        const tried = best.with(index, weight);
        const found = cost(tried);
        if (found < least) [best, least] = [tried, found];
      }
    }
  }
  return best;
}
