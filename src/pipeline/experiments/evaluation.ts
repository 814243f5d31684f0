// Scores a trained model on a corpus.

import { counted, listed, quoted } from '../../core/wording.js';
import { type Corpus, type Recording, type Split, speakersOf } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import { withoutSplit } from '../../corpus/partition.js';
import { scoreDetection } from '../../evaluate/detection.js';
import { scoreSegments } from '../../evaluate/segments.js';
import type { Cache } from '../cache/cache.js';
import { usesFaces } from '../features/reader.js';
import { frameOutcome, segmentOutcome } from '../inference/outcomes.js';
import type { Model } from '../model/model.js';
import { among } from '../model/provenance.js';
import { classifierName } from '../recipes/resolve.js';
import type { ModelResults } from '../results.js';
import { summarise } from '../training/summary.js';
import type { Findings } from './findings.js';
import { measure, notesOf, requireTestLabels, type Study } from './study.js';

export interface Selection {
  readonly recordings: readonly Recording[];
  readonly notes: string[];
}

/** The part that is asked for; by default the test part, or without one the recordings that the model has not met. */
export async function selectRecordings(
  cache: Cache,
  corpus: Corpus,
  model: Model,
  asked?: Split | 'all',
): Promise<Selection> {
  const split = asked ?? (corpus.rows.some((row) => row.split === 'test') ? 'test' : undefined);
  const whole = split === undefined || split === 'all';
  const candidates = whole ? withoutSplit(corpus).recordings : corpus.recordings.filter((each) => each.split === split);
  if (candidates.length === 0) throw errorAt(corpus.path, undefined, `no row is in the ${split} part.`);
  const wasLearnt = among(model.provenance.recordings);
  const fresh: Recording[] = [];
  for (const recording of candidates) if (!wasLearnt(await cache.fingerprint(recording.file))) fresh.push(recording);
  const learnt = counted(candidates.length - fresh.length, 'recording');
  const recordings = split === undefined && fresh.length > 0 ? fresh : candidates;
  const notes: string[] = [];
  if (recordings.length < candidates.length) notes.push(`Left out ${learnt} that the model was trained on.`);
  else if (fresh.length < candidates.length)
    notes.push(`The model was trained on ${learnt} among these: the scores may be too high.`);
  const shared = speakersOf(recordings).filter(among(model.provenance.speakers));
  if (shared.length > 0)
    notes.push(`Test shares speakers with training (${listed(shared)}): the scores do not hold for new speakers.`);
  return { recordings, notes };
}

export interface Evaluation {
  readonly model: Model;
  readonly split?: Split | 'all';
  readonly sensitivity?: number;
}

export async function runEvaluation(
  study: Study,
  { model, split, sensitivity }: Evaluation,
): Promise<Findings<ModelResults>> {
  const { workspace, corpus, seed } = study;
  const { recipe } = model;
  const { recordings, notes } = await selectRecordings(workspace.cache, corpus, model, split);
  const unknown = corpus.classes.filter((label) => !model.classes.includes(label));
  const fate = recipe.task === 'frames' ? 'count as garbage' : 'count as errors';
  if (unknown.length > 0) notes.push(`The model has no class ${listed(unknown.map(quoted))}; such labels ${fate}.`);
  const parts = { train: [], dev: [], test: [...recordings], notes };
  const dataset = await measure(study, parts, [recipe]);
  requireTestLabels(study, dataset);
  const named = { features: recipe.features, classifier: classifierName(recipe) };
  const common = {
    title: 'Evaluation',
    notes: notesOf(study, [parts]),
    data: summarise(dataset, recipe, usesFaces(recipe)),
  };
  if (dataset.task === 'frames') {
    const scores = scoreDetection(await frameOutcome(workspace.cache, model, dataset.test, sensitivity), seed);
    const results = [{ row: recipe.name, ...named, ...scores }];
    return { results: { ...common, kind: 'detection', rowHeading: 'Model', results }, bases: model.bases };
  }
  const { segments, predicted, classes } = await segmentOutcome(workspace.cache, model, dataset.test);
  const results = [{ ...named, ...scoreSegments(segments, predicted, classes, seed) }];
  return { results: { ...common, kind: 'segments', results }, bases: model.bases };
}
