// What a dataset holds: its classes, the faces that bases are fitted to, and the counts that reports show.

import { distinct } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { GARBAGE } from '../../core/events.js';
import { framesWithin } from '../../core/frames.js';
import { Random } from '../../core/random.js';
import { listed, quoted } from '../../core/wording.js';
import { classesOf, type Row, recordingsOf, SPLITS, type Split } from '../../corpus/corpus.js';
import { segmentsOf } from '../../corpus/segments.js';
import { eventsOf } from '../../corpus/targets.js';
import { picturesOf } from '../../fusion/align.js';
import type { Cache } from '../cache/cache.js';
import { openTracks } from '../faces/open.js';
import type { Turn } from '../features/casting.js';
import { type Bases, fitBases } from '../features/face-streams.js';
import { turnsWithin } from '../features/reader.js';
import { streamsOf } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import type { Results } from '../results.js';
import type { Dataset } from './dataset.js';
import { type Item, utterancesOf } from './items.js';

/** The segments or events of a part. */
export function labelsOf(dataset: Dataset, split: Split): Row[] {
  return dataset.task === 'segments'
    ? dataset[split].flatMap(({ segments }) => segments.map(({ row }) => row))
    : dataset[split].flatMap(({ recording }) => eventsOf(recording));
}

/** The classes that training has examples of. Throws where they are too few, or another part has one not `known`. */
export function classesToLearn(dataset: Dataset, known: readonly string[] = []): string[] {
  const classesIn = (split: Split): string[] => classesOf(recordingsOf(labelsOf(dataset, split)));
  const classes = distinct([...(dataset.task === 'frames' ? [GARBAGE] : []), ...classesIn('train')]);
  const empty = distinct(SPLITS.flatMap(classesIn)).filter((label) => ![...classes, ...known].includes(label));
  if (empty.length > 0) {
    const advice = 'Label some there, or relabel those rows as garbage or ignore.';
    throw new InputError(`The training part has no example of ${listed(empty.map(quoted))}. ${advice}`);
  }
  // Rejected false alarms alone are a lesson for a detector that is adapted.
  if (classes.length >= 2 || (dataset.task === 'frames' && known.length > 0)) return classes;
  const held = classes.length > 0 ? `only the class ${quoted(classes[0]!)}` : 'no usable label';
  const wanted = dataset.task === 'frames' ? 'some events' : 'segments of at least two classes';
  throw new InputError(`The training part has ${held}. Label ${wanted} in it.`);
}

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

function leftOut(dataset: Dataset, { segments: { shortest } }: Recipe): { reason: string; count: number }[] {
  const recordings = SPLITS.flatMap((split) => dataset[split].map(({ recording }) => recording));
  const { tooShort, ignored } = segmentsOf(recordings, shortest);
  return [
    { reason: `shorter than ${Math.round(shortest * 1000)} ms`, count: tooShort },
    { reason: 'mostly in ignored time', count: ignored },
  ];
}

/** Each class's count in each part, what was left out, and the share of frames with a face. */
export type DataSummary = NonNullable<Results['data']>;

export function summarise(dataset: Dataset, recipe: Recipe, withFaces: boolean): DataSummary {
  const parts = SPLITS.filter((split) => dataset[split].length > 0).map((split) => ({
    split,
    rows: labelsOf(dataset, split),
  }));
  const counts = classesOf(recordingsOf(parts.flatMap(({ rows }) => rows))).map((label) => ({
    label,
    ...Object.fromEntries(parts.map(({ split, rows }) => [split, rows.filter((row) => row.label === label).length])),
  }));
  return {
    counts,
    leftOut: dataset.task === 'segments' ? leftOut(dataset, recipe) : undefined,
    faceShare: withFaces ? faceShare(dataset, recipe) : undefined,
  };
}
