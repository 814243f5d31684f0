// Classifies spans with a model of segments.
import { posteriors, predictLogits } from '../../classify/network/predict.js';
import type { Network } from '../../classify/network/spec.js';
import { svmScores } from '../../classify/svm/svm.js';
import { FRAME_RATE, type FrameRange, type Frames, frameAt, joinFrames, sliceFrames } from '../../core/frames.js';
import type { Tensor } from '../../core/tensor.js';
import { functionals } from '../../fusion/functionals.js';
import { fitMoments } from '../../fusion/normalise.js';
import type { Turn } from '../features/casting.js';
import { createFusion } from '../features/fuse.js';
import type { ReadStreams } from '../features/reader.js';
import type { Model } from '../model/model.js';
import type { Recipe } from '../recipes/schema.js';

/** A segment's streams as its classifier takes them: with their context for a network, as functionals for an SVM. */
export interface Excerpt {
  readonly streams: readonly Frames[];
  /** The segment itself. */
  readonly range: FrameRange;
}

/** An excerpt after fusion. */
export interface Fused {
  readonly frames: Frames;
  readonly range: FrameRange;
}

export function readExcerpt(read: ReadStreams, turn: Turn, { classifier, segments }: Recipe): Excerpt {
  if (classifier === 'svm') return { streams: read([turn]).map(functionals), range: turn };
  const context = frameAt(segments.context, FRAME_RATE);
  return { streams: read([{ ...turn, from: turn.from - context, to: turn.to + context }]), range: turn };
}

/** The rows of functionals of some segments as one matrix. */
export function functionalMatrix(segments: readonly Fused[]): Tensor {
  const { rows, columns, data } = joinFrames(segments.map(({ frames }) => frames));
  return { shape: [rows, columns.length], data };
}

/** The vote: each class's output, averaged over a segment's frames. */
export function vote(outputs: Frames, range: FrameRange): Float32Array {
  return fitMoments([sliceFrames(outputs, range)], outputs.columns.length).mean;
}

export function networkScores(
  network: Network,
  classes: readonly string[],
  segments: readonly Fused[],
): Float32Array[] {
  const sequences = segments.map(({ frames }) => ({ rows: frames.rows, input: frames.data }));
  const logits = predictLogits(network, sequences);
  return segments.map(({ frames, range }, index) =>
    vote({ ...frames, columns: classes, data: posteriors(network, logits[index]!) }, range),
  );
}

/** For each excerpt, a score for each of the model's classes. The largest is its class. */
export function scoreExcerpts(
  { recipe, moments, classifier, classes }: Model,
  excerpts: readonly Excerpt[],
): Float32Array[] {
  if (excerpts.length === 0) return [];
  const fuse = createFusion(recipe, moments);
  const fused = excerpts.map(({ streams, range }) => ({ frames: fuse(streams), range }));
  return 'svm' in classifier
    ? svmScores(classifier.svm, functionalMatrix(fused))
    : networkScores(classifier.network, classes, fused);
}
