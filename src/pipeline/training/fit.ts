import type { Task } from '../../core/tasks.js';
import { Cache, type CacheSettings } from '../cache/cache.js';
import type { Bases } from '../features/face-streams.js';
import { isVoiceStream } from '../features/streams.js';
import type { Model } from '../model/model.js';
import { provenanceOf } from '../model/provenance.js';
import { createPool } from '../pool/pool.js';
import { streamsOf } from '../recipes/resolve.js';
import type { Recipe } from '../recipes/schema.js';
import type { Workspace } from '../workspace.js';
import type { Dataset } from './dataset.js';
import { fitFrames } from './fit-frames.js';
import { fitLate } from './fit-late.js';
import { fitSegments } from './fit-segments.js';
import { classesToLearn } from './labels.js';
import type { Fit } from './lesson.js';

/** Everything that a trained model depends on. */
export interface FitRequest {
  readonly recipe: Recipe;
  readonly classes: readonly string[];
  /** Its test part is empty. */
  readonly dataset: Dataset;
  readonly bases: Bases;
  readonly seed: number;
  readonly init?: Model;
}

/** What training may see of a dataset. A model that is adapted keeps its classes, unless the labels bring new ones. */
export function fitRequest(recipe: Recipe, dataset: Dataset, bases: Bases, seed: number, init?: Model): FitRequest {
  const labelled = classesToLearn(dataset, init?.classes);
  const classes = init && labelled.every((label) => init.classes.includes(label)) ? init.classes : labelled;
  return { recipe, classes, dataset: { ...dataset, test: [] }, bases, seed, init };
}

function fitWhole(workspace: Workspace, request: FitRequest): Promise<Fit> {
  const { recipe, classes, bases, seed, init } = request;
  // Copies differ in their sound alone.
  const dataset = streamsOf(recipe).some(isVoiceStream)
    ? request.dataset
    : { ...request.dataset, copies: { train: [], dev: [] } };
  const provenance = provenanceOf([...dataset.train, ...dataset.dev], seed, init?.provenance);
  const lesson = { recipe, classes, bases, provenance, init, key: workspace.cache.key(request) };
  return dataset.task === 'segments' ? fitSegments(workspace, lesson, dataset) : fitFrames(workspace, lesson, dataset);
}

export function fitModel(workspace: Workspace, request: FitRequest): Promise<Fit> {
  const { recipe, init } = request;
  // A model that is adapted has its towers already, and they learn together.
  const late = recipe.fusion.late && recipe.classifier === 'network' && !init;
  return late ? fitLate(workspace, request, (member) => fitWhole(workspace, member)) : fitWhole(workspace, request);
}

interface FitJob {
  readonly request: FitRequest;
  readonly cache: CacheSettings;
}

export function fitOnOneThread({ request, cache }: FitJob, signal?: AbortSignal): Promise<Fit> {
  return fitModel({ pool: createPool(1), cache: new Cache(cache), signal }, request);
}

export const fitTask: Task<FitJob, Fit> = { module: 'pipeline/training/fit.js', run: fitOnOneThread };
