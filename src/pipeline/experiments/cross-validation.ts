// Speaker-wise cross-validation: every recording is scored once, by a model that met none of its speakers.

import { folds } from '../../corpus/partition.js';
import { type ScoredRecording, scoreDetection } from '../../evaluate/detection.js';
import { scoreSegments } from '../../evaluate/segments.js';
import { usesFaces } from '../features/reader.js';
import { frameOutcome, type SegmentOutcome, segmentOutcome } from '../inference/outcomes.js';
import { classifierName } from '../recipes/resolve.js';
import type { ModelResults } from '../results.js';
import type { Dataset } from '../training/dataset.js';
import { summarise } from '../training/summary.js';
import type { DetectionRow, Findings } from './findings.js';
import { groundOf, notesOf, type Study } from './study.js';
import { type Trial, trainAll } from './trials.js';

export async function runCrossValidation(study: Study, count: number): Promise<Findings<ModelResults>> {
  const { workspace, corpus, recipe, seed } = study;
  const partitions = folds(corpus, count, seed);
  const trials: Trial[] = [];
  for (const parts of partitions) trials.push({ ground: await groundOf(study, parts, [recipe]), recipe });
  const named = { features: recipe.features, classifier: classifierName(recipe) };
  const segmentOutcomes: SegmentOutcome[] = [];
  const recordings: ScoredRecording[] = [];
  const rows: DetectionRow[] = [];
  for (const [index, { ground, fit }] of (await trainAll(study, trials)).entries()) {
    const { dataset } = ground;
    const { model, learning, settings } = fit;
    if (dataset.task === 'segments') {
      segmentOutcomes.push(await segmentOutcome(workspace.cache, model, dataset.test));
    } else {
      const outcome = await frameOutcome(workspace.cache, model, dataset.test);
      recordings.push(...outcome);
      rows.push({ row: `Fold ${index + 1}`, ...named, ...scoreDetection(outcome, seed), learning, settings });
    }
  }
  const tested = {
    ...trials[0]!.ground.dataset,
    train: [],
    dev: [],
    test: trials.flatMap(({ ground }) => [...ground.dataset.test]),
  };
  const common = {
    title: `Cross-validation in ${count} folds`,
    notes: notesOf(study, partitions),
    data: summarise(tested as Dataset, recipe, usesFaces(recipe)),
  };
  if (recipe.task === 'frames') {
    const results = [...rows, { row: 'All folds', ...named, ...scoreDetection(recordings, seed) }];
    return { results: { ...common, kind: 'detection', rowHeading: 'Fold', results } };
  }
  const segments = segmentOutcomes.flatMap((outcome) => outcome.segments);
  const predicted = segmentOutcomes.flatMap((outcome) => outcome.predicted);
  const scores = scoreSegments(segments, predicted, segmentOutcomes[0]!.classes, seed);
  return { results: { ...common, kind: 'segments', results: [{ ...named, ...scores }] } };
}
