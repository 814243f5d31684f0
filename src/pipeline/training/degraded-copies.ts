// Degraded copies of training recordings.
import { distinct, indices } from '../../core/collections.js';
import { InputError, UsageError } from '../../core/errors.js';
import type { Interval } from '../../core/interval.js';
import { Random } from '../../core/random.js';
import type { Recording } from '../../corpus/corpus.js';
import { listInputs } from '../batch/inputs.js';
import type { Cache } from '../cache/cache.js';
import type { Prepared } from '../features/prepare.js';
import { soundsOf, type Treatment } from '../features/variants.js';
import type { Recipe } from '../recipes/schema.js';

const BABBLE_FILES = 24;

/** Some training files to make babble of. One that also holds another part's time is left out. */
export function babbleFiles(train: readonly Recording[], seed: number): string[] {
  const files = distinct(train.filter(({ masked }) => masked.length === 0).map(({ file }) => file));
  return new Random(seed, 'babble').shuffled(files).slice(0, BABBLE_FILES);
}

/** The treatment of each copy that a recipe asks for. */
export async function copyTreatments(
  cache: Cache,
  { augment }: Recipe,
  train: readonly Recording[],
  seed: number,
): Promise<Treatment[]> {
  const { copies, degradation } = augment;
  if (copies === 0 || train.length === 0) return [];
  const files: Record<string, string[]> = {};
  for (const name of distinct(degradation.flatMap((step) => ('from' in step ? step.from : [])))) {
    const given = augment.sounds[name];
    if (!given && name !== 'babble') throw new UsageError(`augment.sounds must name the files of "${name}".`);
    const inputs = given ? await listInputs(given, {}) : [];
    const problem = inputs.find((input) => input.problem)?.problem;
    if (problem) throw new InputError(problem);
    files[name] = given ? inputs.map(({ path }) => path) : babbleFiles(train, seed);
  }
  const sounds = await soundsOf(cache, files);
  return indices(copies).map((copy) => ({ degradation, keys: [seed, 'copy', copy], sounds }));
}

/** A recording's labels on the clock of a copy whose speed was changed. */
export function retimed(recording: Recording, { speed, tracked }: Prepared): Recording {
  if (speed === 1) return recording;
  if (tracked)
    throw new UsageError('A change of speed would part the sound from the picture. Use it with audio features only.');
  const scale = <Span extends Interval>(spans: readonly Span[]): Span[] =>
    spans.map((span) => ({ ...span, start: span.start / speed, end: span.end / speed }));
  return {
    ...recording,
    rows: scale(recording.rows),
    labels: scale(recording.labels),
    masked: scale(recording.masked),
  };
}
