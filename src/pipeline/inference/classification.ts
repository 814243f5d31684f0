// A class for each span of a corpus, from a model of either kind.
import { argmax } from '../../core/collections.js';
import { IGNORE } from '../../core/events.js';
import type { Interval } from '../../core/interval.js';
import type { Corpus, Row } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import { needsOf } from '../features/reader.js';
import type { Variant } from '../features/variants.js';
import { faceModelOf } from '../model/file.js';
import type { Model } from '../model/model.js';
import { frameItem, framesOf, prepareAll, segmentItem } from '../training/items.js';
import type { Workspace } from '../workspace.js';
import { scoreSegmentItems, wholePosteriors } from './outcomes.js';
import { Applier } from './posteriors.js';
import { vote } from './segments.js';

/** A span of a corpus and what a model makes of it. */
export interface Classified extends Interval {
  readonly file: string;
  readonly speaker: string;
  /** The class with the largest score. */
  readonly label: string;
  /** The corpus's own label; empty if it gave none. */
  readonly reference: string;
  /** From 0 to 1, for each class. */
  readonly scores: Readonly<Record<string, number>>;
}

function isSpan({ start, end, label }: Row): boolean {
  return end > start && label !== IGNORE;
}

/** Every span that is not `ignore`, however short, in the corpus's order. */
export async function classifyCorpus(
  workspace: Workspace,
  corpus: Corpus,
  model: Model,
  condition: Variant,
): Promise<Classified[]> {
  const { cache } = workspace;
  const recordings = corpus.recordings.filter(({ rows }) => rows.some(isSpan));
  if (recordings.length === 0)
    throw errorAt(corpus.path, undefined, 'has no span to classify. Give each row a start and an end.');
  const needs = needsOf([model.recipe], await faceModelOf(model, cache));
  const prepared = await prepareAll(workspace, recordings, {
    manifest: corpus.path,
    needs,
    variantsOf: () => [condition],
  });
  const items = recordings.map((recording) => ({ recording, prepared: prepared.get(recording)![0]! }));
  let scores: Float32Array[] = [];
  if (model.recipe.task === 'segments') {
    const segmentItems = [];
    for (const item of items) segmentItems.push(await segmentItem(cache, item, item.recording.rows.filter(isSpan)));
    scores = await scoreSegmentItems(cache, model, segmentItems);
  } else {
    const applier = new Applier(cache, model);
    for (const item of items) {
      const posteriors = await wholePosteriors(applier, await frameItem(cache, item));
      for (const row of item.recording.rows.filter(isSpan)) scores.push(vote(posteriors, framesOf(row, item.prepared)));
    }
  }
  const scored = new Map(
    recordings.flatMap(({ rows }) => rows.filter(isSpan)).map((row, index) => [row, scores[index]!]),
  );
  return corpus.rows.filter(isSpan).map((row) => {
    const { file, start, end, speaker, label: reference } = row;
    const own = scored.get(row)!;
    const byClass = Object.fromEntries(model.classes.map((label, index) => [label, own[index]!]));
    return { file, start, end, speaker, label: model.classes[argmax(own)]!, reference, scores: byClass };
  });
}
