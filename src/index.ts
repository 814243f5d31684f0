// The library: a function for each command, and the types of their options and results.

export { type CacheStatus, type CacheUsage, clearCache, showCache } from './commands/cache.js';
export { type ClassifyOptions, classify } from './commands/classify.js';
export { type CorpusCheckOptions, type CorpusCheckResult, corpusCheck } from './commands/corpus-check.js';
export {
  type CorpusImportOptions,
  type CorpusImportResult,
  corpusImport,
  corpusLabelMap,
  type LabelMapOptions,
} from './commands/corpus-import.js';
export { type CorpusSplitOptions, type CorpusSplitResult, corpusSplit } from './commands/corpus-split.js';
export { type CorpusSynthesiseOptions, corpusSynthesise } from './commands/corpus-synthesise.js';
export { type DemoOptions, demo } from './commands/demo.js';
export { type DetectOptions, type DetectResult, detect } from './commands/detect.js';
export { type DetectLiveOptions, detectLive } from './commands/detect-live.js';
export { type EvaluateOptions, evaluate } from './commands/evaluate.js';
export {
  type AblateOptions,
  ablate,
  type CompareOptions,
  type CrosslingualOptions,
  type CrossvalidateOptions,
  compare,
  crosslingual,
  crossvalidate,
  type SearchOptions,
  search,
} from './commands/experiments.js';
export { type ExportOptions, exportModel } from './commands/export.js';
export { type ExtractOptions, type ExtractResult, extract } from './commands/extract.js';
export { type RecipeOptions, recipe } from './commands/recipe.js';
export type { Failure } from './commands/support/batch.js';
export { type SweepOptions, sweep } from './commands/sweep.js';
export { type TrainOptions, type TrainResult, train } from './commands/train.js';
export { InputError, UsageError } from './core/errors.js';
export type { VocalEvent } from './core/events.js';
export type { Interval, Seconds } from './core/interval.js';
export type { Progress } from './core/tasks.js';
export type { Split } from './corpus/corpus.js';
export type { Fault } from './corpus/faults.js';
export type { LabelUse } from './corpus/import/drafts.js';
export type { LabelMap, TierRule } from './corpus/import/label-map.js';
export type { Coded, KnownCorpus, Layout, Unmapped } from './corpus/import/layouts.js';
export type { Column } from './corpus/rows.js';
export type { ClassStatistics, CorpusStatistics, SpeakerStatistics } from './corpus/statistics.js';
export { enableFastKernels } from './kernels/variant.js';
export type { Shard } from './pipeline/batch/shard.js';
export type { CacheOptions } from './pipeline/cache/cache.js';
export type { ConditionName } from './pipeline/experiments/conditions.js';
export type { Classified } from './pipeline/inference/classification.js';
export type { Recipe, RecipeChanges } from './pipeline/recipes/schema.js';
export {
  type AgreementResults,
  type DetectionResults,
  type Learning,
  type ModelResults,
  type Results,
  readResults,
  type SegmentResults,
  type SweepResults,
} from './pipeline/results.js';
export type { DataSummary } from './pipeline/training/summary.js';
export type { RunOptions } from './pipeline/workspace.js';
export type { EventFormat } from './report/events/formats.js';
export type { FeatureFormat } from './report/features/formats.js';
