import type { Frames } from '../../core/frames.js';
import { concatenate, presenceOf, withColumns } from '../../fusion/concatenate.js';
import { FUNCTIONALS } from '../../fusion/functionals.js';
import { fitMoments, type Moments, normalise } from '../../fusion/normalise.js';
import { streamsOf } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import { streamColumns } from './reader.js';
import { isFaceStream, type Stream } from './streams.js';

/** Turns a recipe's streams into what its classifier reads. */
export type Fuse = (streams: readonly Frames[]) => Frames;

/** The name of the column that says where a stream's face is there, if the recipe adds one. */
function presenceColumn(stream: Stream, { fusion }: Recipe): string | undefined {
  return (fusion.presence || fusion.late) && isFaceStream(stream) ? `${stream}_present` : undefined;
}

/** The names of a network's inputs. */
export function inputColumns(recipe: Recipe): string[] {
  return streamsOf(recipe).flatMap((stream) =>
    streamColumns(stream, recipe).concat(presenceColumn(stream, recipe) ?? []),
  );
}

/** How many values of each stream are z-scored: its columns for a network, their functionals for an SVM. */
export function streamWidths(recipe: Recipe): number[] {
  const perColumn = recipe.classifier === 'svm' ? FUNCTIONALS.length : 1;
  return streamsOf(recipe).map((stream) => streamColumns(stream, recipe).length * perColumn);
}

/** How many of the classifier's inputs each stream gives. */
export function inputWidths(recipe: Recipe): number[] {
  const widths = streamWidths(recipe);
  return streamsOf(recipe).map((stream, index) => widths[index]! + (presenceColumn(stream, recipe) ? 1 : 0));
}

/** Each stream's moments over training examples, which are read once for each stream. */
export function fitStreamMoments(recipe: Recipe, examples: () => Iterable<readonly Frames[]>): Moments[] {
  function* blocksOf(stream: number): Generator<Frames> {
    for (const streams of examples()) yield streams[stream]!;
  }
  return streamWidths(recipe).map((width, stream) => fitMoments(blocksOf(stream), width));
}

/** Early fusion: z-scores side by side. A frame without the face reads as the training data's mean face. */
export function createFusion(recipe: Recipe, moments: readonly Moments[]): Fuse {
  const flags = streamsOf(recipe).map((stream) => presenceColumn(stream, recipe));
  return (streams) =>
    concatenate(
      streams.map((stream, index) => {
        const scores = normalise(stream, moments[index]!);
        const flag = flags[index];
        return flag ? withColumns(scores, presenceOf(stream, flag)) : scores;
      }),
    );
}
