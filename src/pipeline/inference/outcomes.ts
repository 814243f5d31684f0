// What a model makes of labelled items, in the form that the scores are computed from.
import { audibleFrames } from '../../audio/levels.js';
import { decodeEvents } from '../../classify/decoding/decoder.js';
import { argmax, collect, distinct } from '../../core/collections.js';
import { IGNORE } from '../../core/events.js';
import { createFrames, type Frames, joinFrames } from '../../core/frames.js';
import { speakersOf } from '../../corpus/corpus.js';
import { eventsOf, frameTargets, unscoredSpans } from '../../corpus/targets.js';
import type { ScoredRecording } from '../../evaluate/detection.js';
import type { ScoredSegment } from '../../evaluate/segments.js';
import type { Cache } from '../cache/cache.js';
import { levelsOf } from '../features/prepare.js';
import { StreamReader } from '../features/reader.js';
import type { Model } from '../model/model.js';
import type { FrameItem, SegmentItem } from '../training/items.js';
import { Applier, posteriorColumns } from './posteriors.js';
import { type Excerpt, readExcerpt, scoreExcerpts } from './segments.js';

/** Segments scored at a time. */
const BATCH = 256;

/** Each segment's scores under a model of segments, item after item. */
export async function scoreSegmentItems(
  cache: Cache,
  model: Model,
  items: readonly SegmentItem[],
): Promise<Float32Array[]> {
  const reader = new StreamReader(cache, model.recipe, model.bases);
  const scores: Float32Array[] = [];
  const waiting: Excerpt[] = [];
  for (const { prepared, segments } of items) {
    const read = await reader.open(prepared);
    for (const { turn } of segments) {
      waiting.push(readExcerpt(read, turn, model.recipe));
      if (waiting.length === BATCH) scores.push(...scoreExcerpts(model, waiting.splice(0)));
    }
  }
  return [...scores, ...scoreExcerpts(model, waiting)];
}

export interface SegmentOutcome {
  /** The model's classes, then those that only the labels have. */
  readonly classes: string[];
  readonly segments: ScoredSegment[];
  readonly predicted: number[];
}

export async function segmentOutcome(
  cache: Cache,
  model: Model,
  items: readonly SegmentItem[],
): Promise<SegmentOutcome> {
  const rows = items.flatMap(({ segments }) => segments.map(({ row }) => row));
  const classes = distinct([...model.classes, ...rows.map(({ label }) => label)]);
  return {
    classes,
    segments: rows.map(({ speaker, file, label }) => ({ speaker, recording: file, label: classes.indexOf(label) })),
    predicted: (await scoreSegmentItems(cache, model, items)).map((scores) => argmax(scores)),
  };
}

export async function wholePosteriors(applier: Applier, { prepared, turns }: FrameItem): Promise<Frames> {
  const blocks = await collect(applier.posteriors(prepared, turns));
  return joinFrames([createFrames(posteriorColumns(applier.model), 0), ...blocks]);
}

export async function frameOutcome(
  cache: Cache,
  model: Model,
  items: readonly FrameItem[],
  sensitivity?: number,
): Promise<ScoredRecording[]> {
  const applier = new Applier(cache, model);
  const outcome: ScoredRecording[] = [];
  for (const item of items) {
    const { recording, prepared } = item;
    const posteriors = await wholePosteriors(applier, item);
    const levels = levelsOf(cache, prepared);
    outcome.push({
      speaker: recording.rows[0]!.conversation ?? speakersOf([recording]).join('+'),
      recording: recording.file,
      posteriors,
      targets: frameTargets(recording, posteriors.columns, { from: 0, to: posteriors.rows }),
      audible: levels.length === posteriors.rows ? audibleFrames(levels) : undefined,
      reference: [...eventsOf(recording), ...unscoredSpans(recording).map((span) => ({ ...span, label: IGNORE }))],
      detected: decodeEvents(model.decoder, posteriors, { sensitivity }),
    });
  }
  return outcome;
}
