// The counts of a dataset that reports show.

import { classesOf, recordingsOf, SPLITS } from '../../corpus/corpus.js';
import { segmentsOf } from '../../corpus/segments.js';
import type { Recipe } from '../recipes/schema.js';
import type { Results } from '../results.js';
import type { Dataset } from './dataset.js';
import { faceShare } from './faces.js';
import { labelsOf } from './labels.js';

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
