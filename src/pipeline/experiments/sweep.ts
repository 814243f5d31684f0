// How scores fall as the test recordings get worse. Models are trained once, without any of the sweep's faults.

import { setImmediate } from 'node:timers/promises';
import { degradationSchema } from '../../audio/degrade/schema.js';
import { distinct } from '../../core/collections.js';
import { UsageError } from '../../core/errors.js';
import type { Recording } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import { type Partition, partition } from '../../corpus/partition.js';
import { scoreDetection } from '../../evaluate/detection.js';
import { scoreSegments } from '../../evaluate/segments.js';
import type { Prepared } from '../features/prepare.js';
import { needsOf, usesFaces } from '../features/reader.js';
import { type Sounds, soundsOf, type Variant, whiteNoise } from '../features/variants.js';
import { frameOutcome, segmentOutcome } from '../inference/outcomes.js';
import type { Model } from '../model/model.js';
import { resolveRecipe } from '../recipes/resolve.js';
import type { SweepResults } from '../results.js';
import type { Dataset } from '../training/dataset.js';
import { babbleFiles } from '../training/degraded-copies.js';
import { type Item, prepareAll } from '../training/items.js';
import { summarise } from '../training/summary.js';
import { CONDITION_NAMES, CONDITIONS, type Condition, type ConditionName } from './conditions.js';
import { selectRecordings } from './evaluation.js';
import type { Findings } from './findings.js';
import { groundOf, measure, notesOf, requireTestLabels, type Study, withTestPart, withVisibleFaces } from './study.js';
import { trainAll } from './trials.js';

export interface Sweep {
  /** The feature set of each curve. */
  readonly features?: readonly string[];
  readonly conditions?: readonly ConditionName[];
  /** A trained model to score in place of new ones. */
  readonly model?: Model;
}

type Point = SweepResults['results'][number];
type Score = Pick<Point, 'score' | 'interval'>;

/** The models to score, and what to score them on. */
interface Subjects {
  readonly models: readonly Model[];
  readonly parts: Partition;
  readonly dataset: Dataset;
  readonly notes: readonly string[];
}

/** One level of one condition. */
interface Step {
  readonly condition: Condition;
  readonly level: number | null;
}

/** What a step changes in an item's measurements. */
type Change = (item: Item) => Partial<Prepared>;

const MODALITIES = ['audio', 'shape', 'appear', 'audio+shape+appear'];

async function trainSubjects(study: Study, sets: readonly string[] = MODALITIES): Promise<Subjects> {
  const parts = withTestPart(study, partition(study.corpus, { seed: study.seed }));
  const asked = sets.map((features) => resolveRecipe(study.recipe, { features }));
  const dataset = await measure(study, parts, asked);
  const { recipes, notes } = withVisibleFaces(dataset, asked);
  const ground = await groundOf(study, parts, recipes, dataset);
  const trained = await trainAll(
    study,
    recipes.map((recipe) => ({ ground, recipe })),
  );
  return { models: trained.map(({ fit }) => fit.model), parts, dataset, notes };
}

async function givenSubject(study: Study, model: Model): Promise<Subjects> {
  const { recordings, notes } = await selectRecordings(study.workspace.cache, study.corpus, model);
  const parts = { train: [], dev: [], test: [...recordings], notes };
  const dataset = await measure(study, parts, [model.recipe]);
  requireTestLabels(study, dataset);
  return { models: [model], parts, dataset, notes: [] };
}

function affects(condition: Condition, { recipe }: Model): boolean {
  return 'sound' in condition ? needsOf([recipe]).voice !== undefined : usesFaces(recipe);
}

/** Babble is made of the recordings outside the test part or, where there are none, of those in it. */
async function babbleOf({ workspace, corpus, seed }: Study, test: readonly Recording[]): Promise<Sounds> {
  const tested = new Set(test.map(({ file }) => file));
  const others = corpus.recordings.filter(({ file }) => !tested.has(file));
  const babble = babbleFiles(others.length > 0 ? others : test, seed);
  if (babble.length > 0) return soundsOf(workspace.cache, { babble });
  throw errorAt(corpus.path, undefined, 'has no whole recording to make babble of. Leave it out with --conditions.');
}

/** Each step's change; none for the recordings as they are. All degraded sound comes from one pass over the files. */
async function changesOf(
  study: Study,
  { models, dataset }: Subjects,
  steps: readonly Step[],
): Promise<(Change | undefined)[]> {
  const { workspace, corpus, seed, noiseSnr } = study;
  const recordings = dataset.test.map(({ recording }) => recording);
  const variants = new Map<Step, Variant>();
  for (const step of steps) {
    const { condition, level } = step;
    if (level === null || !('sound' in condition)) continue;
    const degradation = degradationSchema.parse([condition.sound(level)]);
    const sounds = degradation[0]!.kind === 'mix' ? await babbleOf(study, recordings) : undefined;
    variants.set(step, [...whiteNoise(noiseSnr, seed), { degradation, keys: [seed, 'sweep'], sounds }]);
  }
  const needs = needsOf(
    models.map(({ recipe }) => recipe),
    study.faceModel,
  );
  const prepared = await prepareAll(workspace, variants.size > 0 ? recordings : [], {
    manifest: corpus.path,
    needs,
    variantsOf: () => [...variants.values()],
  });
  return steps.map((step): Change | undefined => {
    const { condition, level } = step;
    if (level === null) return undefined;
    if ('picture' in condition)
      return (item) => ({ faults: { ...condition.picture(level), keys: [seed, 'sweep', item.prepared.fingerprint] } });
    const index = [...variants.keys()].indexOf(step);
    return (item) => ({ voice: prepared.get(item.recording)![index]!.voice });
  });
}

async function scoreOf(
  { workspace: { cache }, seed }: Study,
  model: Model,
  dataset: Dataset,
  change?: Change,
): Promise<Score> {
  const changed = <Kind extends Item>(items: readonly Kind[]): Kind[] =>
    items.map((item) => ({ ...item, prepared: { ...item.prepared, ...change?.(item) } }));
  if (dataset.task === 'frames') {
    const { uaauc, intervals } = scoreDetection(await frameOutcome(cache, model, changed(dataset.test)), seed);
    return { score: uaauc, interval: intervals.uaauc ?? null };
  }
  const { segments, predicted, classes } = await segmentOutcome(cache, model, changed(dataset.test));
  const { uar, intervals } = scoreSegments(segments, predicted, classes, seed);
  return { score: uar, interval: intervals.uar ?? null };
}

async function sweepPoints(study: Study, subjects: Subjects, conditions: readonly Condition[]): Promise<Point[]> {
  const { models, dataset } = subjects;
  const { signal, onProgress } = study.workspace;
  const steps = conditions.flatMap((condition) => condition.levels.map((level) => ({ condition, level })));
  const changes = await changesOf(study, subjects, steps);
  const undegraded: Score[] = [];
  for (const model of models) undegraded.push(await scoreOf(study, model, dataset));
  const points: Point[] = [];
  for (const [done, { condition, level }] of steps.entries()) {
    for (const [index, model] of models.entries()) {
      await setImmediate();
      signal?.throwIfAborted();
      const change = affects(condition, model) && changes[done];
      const score = change ? await scoreOf(study, model, dataset, change) : undegraded[index]!;
      points.push({
        condition: condition.title,
        unit: condition.unit,
        level,
        features: model.recipe.features,
        ...score,
      });
    }
    onProgress?.({ step: 'Scoring', done: done + 1, total: steps.length });
  }
  return points;
}

export async function runSweep(study: Study, { features, conditions, model }: Sweep): Promise<Findings<SweepResults>> {
  const subjects = model ? await givenSubject(study, model) : await trainSubjects(study, features);
  const { models, parts, dataset, notes } = subjects;
  const felt = distinct(conditions ?? CONDITION_NAMES)
    .map((name): Condition => CONDITIONS[name])
    .filter((condition) => models.some((each) => affects(condition, each)));
  if (felt.length === 0)
    throw new UsageError('None of these conditions changes what the models read. Name others, or other features.');
  const withFaces = models.some(({ recipe }) => usesFaces(recipe));
  return {
    results: {
      kind: 'sweep',
      title: 'Robustness sweep',
      metric: dataset.task === 'frames' ? 'uaauc' : 'uar',
      notes: [...notesOf(study, [parts]), ...notes, "The sweep's faults were applied to the test recordings alone."],
      data: summarise(dataset, study.recipe, withFaces),
      results: await sweepPoints(study, subjects, felt),
    },
  };
}
