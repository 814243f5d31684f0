import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

interface Exports {
  focalLoss(
    logits: number,
    targets: number,
    weights: number,
    odds: number,
    classes: number,
    width: number,
    focus: number,
    smoothing: number,
  ): number;
}

/** Many choices among the same classes. Class `k` of choice `i` is at `k * weights.length + i`. */
export interface Choices {
  readonly logits: Float32Array;
  readonly targets: Float32Array;
  readonly weights: Float32Array;
}

const kernel = once(() => loadKernel<Exports>('loss'));

/** Room for at least `count` choices, all of no weight. */
export function createChoices(count: number, classes: number): Choices {
  const width = Math.max(1, Math.ceil(count / 4)) * 4;
  return {
    logits: new Float32Array(classes * width),
    targets: new Float32Array(classes * width),
    weights: new Float32Array(width),
  };
}

/**
 * The summed focal loss of softmax choices, whose logits become its gradient. A `focus` of 0 is cross-entropy;
 * `smoothing` is the share of each target that is spread over all classes.
 */
export function focalLoss({ logits, targets, weights }: Choices, focus: number, smoothing: number): number {
  const { heap, exports } = kernel();
  const classes = logits.length / weights.length;
  return heap.scoped(() => {
    const address = heap.copy(logits);
    const odds = heap.reserve(classes * 16);
    const loss = exports.focalLoss(
      address,
      heap.copy(targets),
      heap.copy(weights),
      odds,
      classes,
      weights.byteLength,
      focus,
      smoothing,
    );
    logits.set(heap.floats(address, logits.length));
    return loss;
  });
}
