// The faces that a dataset reads: the bases fitted to them, and how often they are in view.

import { framesWithin } from '../../core/frames.js';
import { Random } from '../../core/random.js';
import { SPLITS, type Split } from '../../corpus/corpus.js';
import { picturesOf } from '../../fusion/align.js';
import type { Cache } from '../cache/cache.js';
import { openTracks } from '../faces/open.js';
import type { Turn } from '../features/casting.js';
import { type Bases, fitBases } from '../features/face-streams.js';
import { turnsWithin } from '../features/reader.js';
import { streamsOf } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import type { Dataset } from './dataset.js';
import { type Item, utterancesOf } from './items.js';

/** The stretches of a part that are read, each with its item. */
function turnsOf(dataset: Dataset, split: Split, { frames }: Recipe): { item: Item; turns: Turn[] }[] {
  return dataset.task === 'segments'
    ? dataset[split].map((item) => ({ item, turns: item.segments.map(({ turn }) => turn) }))
    : dataset[split].map((item) => ({
        item,
        turns: utterancesOf(item, frames.utterance).flatMap((range) => turnsWithin(item.turns, range)),
      }));
}

/** The bases that these recipes need, fitted to the faces of the training part alone. */
export function fitTrainingBases(
  cache: Cache,
  dataset: Dataset,
  recipes: readonly Recipe[],
  seed: number,
): Promise<Bases> {
  const spans = turnsOf(dataset, 'train', recipes[0]!).flatMap(({ item: { prepared }, turns }) => {
    if (!prepared.tracked) return [];
    const tracks = openTracks(cache, prepared.tracked);
    return turns.flatMap((turn) => (turn.face === undefined ? [] : { tracks, id: turn.face, range: picturesOf(turn) }));
  });
  return fitBases(spans, recipes.flatMap(streamsOf), recipes[0]!, new Random(seed, 'appear'));
}

/** Of the pictures that are read, the share in which the face is there. */
export function faceShare(dataset: Dataset, recipe: Recipe, splits: readonly Split[] = SPLITS): number {
  let seen = 0;
  let all = 0;
  for (const { item, turns } of splits.flatMap((split) => turnsOf(dataset, split, recipe))) {
    for (const turn of turns) {
      const range = picturesOf(turn);
      const face = item.prepared.tracked?.participants.find(({ id }) => id === turn.face);
      seen += framesWithin(face?.visible ?? [], range);
      all += range.to - range.from;
    }
  }
  return all > 0 ? seen / all : 0;
}
