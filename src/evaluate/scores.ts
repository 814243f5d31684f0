// The shapes of all scores, as results files store them. A score lies from 0 to 1 (kappa and differences from -1), and
// is null where it is undefined, such as the recall of a class that never occurs.
import * as z from 'zod';
import { sum } from '../core/collections.js';

export const score = z.number().nullable();
/** A 95% bootstrap interval. Null when there is too little to resample. */
export const bounds = z.tuple([z.number(), z.number()]).nullable();
const count = z.int().min(0);
/** Rows are the reference's classes, columns the other side's. */
const confusion = z.array(z.array(count));

const resampling = z.object({ unit: z.enum(['speaker', 'recording', 'segment']), count });

export const segmentScoresSchema = z.object({
  uar: score,
  war: score,
  intervals: z.object({ uar: bounds, war: bounds }),
  classes: z.array(z.string()),
  recalls: z.array(score),
  confusion,
  segments: count,
  resampling,
});

export const pairedTestSchema = z.object({
  difference: score,
  intervals: z.object({ difference: bounds }),
  p: z.number(),
});

const frameScores = z.object({
  auc: score,
  averagePrecision: score,
  intervals: z.object({ auc: bounds, averagePrecision: bounds }),
  positives: count,
  negatives: count,
  /** Points of the ROC curve: false positive rate, true positive rate. */
  roc: z.array(z.tuple([z.number(), z.number()])),
});

const eventScores = z.object({
  precision: score,
  recall: score,
  f1: score,
  intervals: z.object({ precision: bounds, recall: bounds, f1: bounds }),
  reference: count,
  detected: count,
  matched: count,
});

export const detectionScoresSchema = z.object({
  uaauc: score,
  audibleUaauc: score,
  /** The mean of the classes' event F1. */
  f1: score,
  intervals: z.object({ uaauc: bounds, audibleUaauc: bounds, f1: bounds }),
  classes: z.array(
    z.object({ label: z.string(), frames: frameScores, audible: frameScores.nullable(), events: eventScores }),
  ),
  seconds: z.number(),
  resampling,
});

export const agreementScoresSchema = z.object({
  kappa: score,
  /** The share of frames with the same label. */
  agreement: score,
  intervals: z.object({ kappa: bounds, agreement: bounds }),
  labels: z.array(z.string()),
  confusion,
  classes: z.array(
    z.object({ label: z.string(), kappa: score, intervals: z.object({ kappa: bounds }), events: eventScores }),
  ),
  seconds: z.number(),
  resampling,
});

export type Score = z.infer<typeof score>;
export type Bounds = z.infer<typeof bounds>;
export type Resampling = z.infer<typeof resampling>;
export type SegmentScores = z.infer<typeof segmentScoresSchema>;
export type PairedTest = z.infer<typeof pairedTestSchema>;
export type FrameScores = z.infer<typeof frameScores>;
export type EventScores = z.infer<typeof eventScores>;
export type DetectionScores = z.infer<typeof detectionScoresSchema>;
export type AgreementScores = z.infer<typeof agreementScoresSchema>;

export function ratio(part: number, whole: number): Score {
  return whole > 0 ? part / whole : null;
}

/** The mean of the scores that are defined. */
export function meanScore(scores: readonly Score[]): Score {
  const defined = scores.filter((value) => value !== null);
  return ratio(sum(defined), defined.length);
}
