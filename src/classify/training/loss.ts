import { indices, sum } from '../../core/collections.js';
import { UsageError } from '../../core/errors.js';
import type { Architecture } from '../network/spec.js';
import type { Training } from './options.js';
import type { Sequence, SequenceSet } from './sequences.js';

export interface LossOptions extends Pick<Training, 'focus' | 'labelSmoothing'> {
  readonly classWeights: readonly number[];
}

/** The weight of each class's frames. A class without frames gets 1. */
export function classWeightsOf({ classWeights }: Training, classes: number, set: SequenceSet): readonly number[] {
  if (Array.isArray(classWeights)) {
    if (classWeights.length === classes) return classWeights;
    throw new UsageError(`classWeights lists ${classWeights.length} weights for ${classes} classes, garbage first`);
  }
  if (classWeights === 'none') return indices(classes).map(() => 1);
  const counts = indices(classes).map(() => 0);
  for (const index of set.rows.keys())
    for (const target of set.load(index, 1).targets) if (target >= 0) counts[target]!++;
  const even = sum(counts) / classes;
  return counts.map((count) => (count > 0 ? (even / count) ** (classWeights === 'sqrt' ? 0.5 : 1) : 1));
}

/** The loss of a frame whose logits are all zero. */
export function chanceLoss({ spec, classes }: Architecture): number {
  return spec.output === 'softmax' ? Math.log(classes) : (classes - 1) * Math.LN2;
}

/** The focal loss of one choice among classes, -Σ q (1 - p)^focus log p, with p the softmax of the logits. */
class Choice {
  readonly logits: Float64Array;
  readonly targets: Float64Array;
  readonly gradient: Float64Array;
  private readonly odds: Float64Array;

  constructor(
    size: number,
    private readonly options: LossOptions,
  ) {
    this.logits = new Float64Array(size);
    this.targets = new Float64Array(size);
    this.gradient = new Float64Array(size);
    this.odds = new Float64Array(size);
  }

  /** Fills `gradient` and returns the loss. */
  evaluate(): number {
    const { logits, targets, gradient, odds } = this;
    const { focus, labelSmoothing } = this.options;
    const size = logits.length;
    let largest = logits[0]!;
    for (let k = 1; k < size; k++) largest = Math.max(largest, logits[k]!);
    let total = 0;
    for (let k = 0; k < size; k++) {
      odds[k] = logits[k] === largest ? 1 : Math.exp(logits[k]! - largest);
      total += odds[k]!;
    }
    const logTotal = largest + Math.log(total);
    const share = 1 / total;
    const spread = labelSmoothing / size;
    let loss = 0;
    let pull = 0;
    for (let k = 0; k < size; k++) {
      const q = targets[k]! * (1 - labelSmoothing) + spread;
      const logP = logits[k]! - logTotal;
      const miss = 1 - odds[k]! * share;
      const scale = focus === 0 ? q : q * miss ** focus;
      // The derivative by log p; the softmax's own follows below.
      gradient[k] = focus > 0 && miss > 0 ? scale * ((focus * (1 - miss) * logP) / miss - 1) : -scale;
      loss -= scale * logP;
      pull += gradient[k]!;
    }
    for (let k = 0; k < size; k++) gradient[k]! -= pull * odds[k]! * share;
    return loss;
  }
}

/** Adds up the weighted loss of frames. A softmax is one choice among the classes; each sigmoid is a choice of two. */
export class Loss {
  total = 0;
  /** The summed weight of the scored frames. */
  weight = 0;
  private readonly sigmoid: boolean;
  private readonly choice: Choice;
  private readonly targets: Float64Array;

  constructor(
    { spec, classes }: Architecture,
    private readonly options: LossOptions,
  ) {
    this.sigmoid = spec.output === 'sigmoid';
    this.choice = new Choice(this.sigmoid ? 2 : classes, options);
    this.targets = this.sigmoid ? new Float64Array(classes) : this.choice.targets;
  }

  /** Scores a frame whose logits start at `at` in `values`, and overwrites them with their gradient. */
  add(sequence: Sequence, frame: number, values: Float32Array, at: number): void {
    const { choice, targets } = this;
    const weight = this.readTargets(sequence, frame);
    this.weight += weight;
    if (this.sigmoid) {
      for (let k = 1; k < targets.length; k++) {
        choice.logits[1] = values[at + k - 1]!;
        choice.targets[0] = 1 - targets[k]!;
        choice.targets[1] = targets[k]!;
        this.total += weight * choice.evaluate();
        values[at + k - 1] = weight * choice.gradient[1]!;
      }
    } else {
      for (let k = 0; k < targets.length; k++) choice.logits[k] = values[at + k]!;
      this.total += weight * choice.evaluate();
      for (let k = 0; k < targets.length; k++) values[at + k] = weight * choice.gradient[k]!;
    }
  }

  /** Fills `targets` and returns the frame's weight. */
  private readTargets(sequence: Sequence, frame: number): number {
    const { targets } = this;
    const target = sequence.targets[frame]!;
    if (target >= targets.length)
      throw new RangeError(`a frame has class ${target}, but the network has ${targets.length}`);
    let weight = 0;
    for (let k = 0; k < targets.length; k++) {
      targets[k] = sequence.soft ? sequence.soft[frame * targets.length + k]! : Number(k === target);
      weight += targets[k]! * this.options.classWeights[k]!;
    }
    return target < 0 ? 0 : weight;
  }
}
