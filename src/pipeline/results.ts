// The format of results.json. Later releases must open version 1: add optional fields, and never change a meaning.
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { InputError, messageOf } from '../core/errors.js';
import {
  agreementScoresSchema,
  bounds,
  detectionScoresSchema,
  pairedTestSchema,
  score,
  segmentScoresSchema,
} from '../evaluate/scores.js';

export const RESULTS_HEADER = { format: 'vocalburst-results', version: 1 } as const;

const count = z.int().min(0);

const common = z.object({
  format: z.literal(RESULTS_HEADER.format),
  version: z.literal(RESULTS_HEADER.version),
  title: z.string(),
  run: z.object({
    command: z.string(),
    corpus: z.string(),
    recipe: z.string().optional(),
    /** The whole recipe, as it ran. */
    options: z.unknown().optional(),
    seed: z.number(),
  }),
  /** What a reader must know to judge the scores, such as shared speakers or synthetic data. */
  notes: z.array(z.string()),
  data: z
    .object({
      counts: z.array(
        z.object({ label: z.string(), train: count.optional(), dev: count.optional(), test: count.optional() }),
      ),
      leftOut: z.array(z.object({ reason: z.string(), count })).optional(),
      /** The share of frames with a face. */
      faceShare: z.number().optional(),
    })
    .optional(),
});

const learning = z.object({
  bestEpoch: z.number(),
  history: z.array(z.object({ epoch: z.number(), loss: z.number(), validation: z.number().optional() })).readonly(),
});

const training = {
  learning: learning.optional(),
  /** What was chosen on the development set. */
  settings: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
};

const segmentResults = common.extend({
  kind: z.literal('segments'),
  results: z.array(
    z.object({
      features: z.string(),
      classifier: z.string(),
      ...segmentScoresSchema.shape,
      versusAudio: pairedTestSchema.optional(),
      ...training,
    }),
  ),
});

const detectionResults = common.extend({
  kind: z.literal('detection'),
  /** What the rows of the main table are, such as "Model". */
  rowHeading: z.string(),
  results: z.array(
    z.object({
      row: z.string(),
      column: z.string().optional(),
      smoothed: z.boolean().optional(),
      /** The winner of a search. */
      chosen: z.boolean().optional(),
      features: z.string().optional(),
      classifier: z.string().optional(),
      ...detectionScoresSchema.shape,
      ...training,
    }),
  ),
});

const agreementResults = common.extend({
  kind: z.literal('agreement'),
  reference: z.string(),
  other: z.string(),
  results: z.tuple([agreementScoresSchema]),
});

const sweepResults = common.extend({
  kind: z.literal('sweep'),
  metric: z.enum(['uar', 'uaauc']),
  results: z.array(
    z.object({
      condition: z.string(),
      unit: z.string(),
      /** Null for the recordings as they are. */
      level: z.number().nullable(),
      features: z.string(),
      score,
      interval: bounds,
    }),
  ),
});

const resultsSchema = z.discriminatedUnion('kind', [segmentResults, detectionResults, agreementResults, sweepResults]);

/** A network's loss and dev score in each epoch, and the epoch that was chosen. */
export type Learning = z.infer<typeof learning>;
/** Scores of classified segments: a row for each set of features and classifier. */
export type SegmentResults = z.infer<typeof segmentResults>;
/** Scores of continuous detection, each with its place in a table. */
export type DetectionResults = z.infer<typeof detectionResults>;
/** One set of labels scored against another. */
export type AgreementResults = z.infer<typeof agreementResults>;
/** A score at each level of each degradation, for each set of features. */
export type SweepResults = z.infer<typeof sweepResults>;
/** A model's scores. `kind` tells a model of segments from a detector. */
export type ModelResults = SegmentResults | DetectionResults;
/** All that a results.json can hold. */
export type Results = z.infer<typeof resultsSchema>;

/** Reads and checks a results.json. */
export async function readResults(path: string): Promise<Results> {
  const json: unknown = await readFile(path, 'utf8')
    .then(JSON.parse)
    .catch((error: unknown) => {
      throw new InputError(`${path}: cannot be read as results: ${messageOf(error)}`);
    });
  const header = z.object({ format: common.shape.format, version: z.number() }).safeParse(json);
  if (!header.success) throw new InputError(`${path}: not a results file of vocalburst.`);
  if (header.data.version > RESULTS_HEADER.version)
    throw new InputError(`${path}: results of version ${header.data.version} need a newer vocalburst.`);
  const parsed = resultsSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const { path: field, message } = parsed.error.issues[0]!;
  throw new InputError(`${path}: damaged results at ${field.join('.')}: ${message}`);
}
