// Trained models as rows of results.

import { scoreDetection } from '../../evaluate/detection.js';
import type { Bases } from '../features/face-streams.js';
import { frameOutcome } from '../inference/outcomes.js';
import { classifierName } from '../recipes/resolve.js';
import type { DetectionResults, Results } from '../results.js';
import type { Dataset, Items } from '../training/dataset.js';
import type { FrameItem } from '../training/items.js';
import type { Fit } from '../training/lesson.js';
import type { Study } from './study.js';
import type { Trial } from './trials.js';

type WithoutRun<Kind> = Kind extends Results ? Omit<Kind, 'format' | 'version' | 'run'> : never;

/** Results, but for the record of the run that gave them. */
export interface Findings<Kind extends Results> {
  readonly results: WithoutRun<Kind>;
  /** For the report to draw. */
  readonly bases?: Bases;
}

export type DetectionRow = DetectionResults['results'][number];

/** A trial with its place in a table. */
export interface TableTrial extends Trial, Pick<DetectionRow, 'row' | 'column'> {}

export function frameItems(dataset: Dataset): Items<FrameItem> {
  if (dataset.task !== 'frames') throw new TypeError('expected a dataset of frames');
  return dataset;
}

/** A detector's scores on one part: a row without its smoothing network and one with it, if it has one. */
export async function detectionRows(
  { workspace, seed }: Study,
  { ground, recipe, row, column, fit }: TableTrial & { readonly fit: Fit },
  part: 'dev' | 'test' = 'test',
): Promise<DetectionRow[]> {
  const { model, unsmoothed, learning, settings } = fit;
  const rows: DetectionRow[] = [];
  for (const scored of unsmoothed ? [unsmoothed, model] : [model]) {
    const outcome = await frameOutcome(workspace.cache, scored, frameItems(ground.dataset)[part]);
    rows.push({
      row,
      column,
      smoothed: unsmoothed && scored === model,
      features: recipe.features,
      classifier: classifierName(recipe),
      ...scoreDetection(outcome, seed),
      ...(rows.length === 0 && { learning, settings }),
    });
  }
  return rows;
}

export async function detectionTable(
  study: Study,
  trained: readonly (TableTrial & { readonly fit: Fit })[],
  part?: 'dev' | 'test',
): Promise<DetectionRow[]> {
  const rows: DetectionRow[] = [];
  for (const [done, trial] of trained.entries()) {
    rows.push(...(await detectionRows(study, trial, part)));
    study.workspace.onProgress?.({ step: 'Scoring', done: done + 1, total: trained.length });
  }
  return rows;
}
