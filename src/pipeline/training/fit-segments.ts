// Trains a classifier of isolated segments: settings are chosen on dev, then it learns from train and dev together.
import { defaultDecoder } from '../../classify/decoding/decoder.js';
import { predictLogits } from '../../classify/network/predict.js';
import type { Network } from '../../classify/network/spec.js';
import { type Svm, svmScores, trainSvms } from '../../classify/svm/svm.js';
import { type Sequence, type SequenceSet, sequenceSet } from '../../classify/training/sequences.js';
import { argmax, sum } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { GARBAGE } from '../../core/events.js';
import { unweightedRecall } from '../../evaluate/segments.js';
import { type HeldOut, heldOutOf } from '../../fusion/weigh.js';
import { createFusion, fitStreamMoments } from '../features/fuse.js';
import { StreamReader } from '../features/reader.js';
import { type Excerpt, type Fused, functionalMatrix, networkScores, readExcerpt } from '../inference/segments.js';
import type { Model } from '../model/model.js';
import type { Workspace } from '../workspace.js';
import type { Items } from './dataset.js';
import type { SegmentItem } from './items.js';
import { type Fit, firstNetwork, type Lesson, trainRound } from './lesson.js';
import { varied } from './vary.js';

type Labelled<Example> = Example & { readonly label: number };
type Part = readonly Labelled<Fused>[];

interface Examples {
  readonly train: Part;
  readonly dev: Part;
  /** What the final classifier learns from, where the recipe trains again. */
  readonly all?: Part;
}

type Chosen = Pick<Fit, 'learning' | 'settings' | 'heldOut'> & Pick<Model, 'classifier'>;

/** Small enough that the true classes' scores only break ties of UAR, which a small dev part has many of. */
const TIE_BREAK = 1e-4;

function devScore(dev: Part, scores: readonly Float32Array[]): number {
  const labels = dev.map(({ label }) => label);
  const predicted = scores.map((row) => argmax(row));
  const confidence = sum(labels.map((label, index) => scores[index]![label]!)) / labels.length;
  return unweightedRecall(labels, predicted, scores[0]!.length) * (1 - TIE_BREAK) + TIE_BREAK * confidence;
}

function chooseSvm({ recipe, classes }: Lesson, { train, dev, all }: Examples): Chosen {
  const fit = (examples: Part, costs: number[]): Svm[] => {
    const labels = examples.map(({ label }) => label);
    return trainSvms(functionalMatrix(examples), labels, classes.length, { ...recipe.svm, costs });
  };
  const candidates = fit(train, recipe.svm.costs);
  const rows = functionalMatrix(dev);
  const best = candidates[argmax(candidates.map((svm) => devScore(dev, svmScores(svm, rows))))]!;
  return { classifier: { svm: all ? fit(all, [best.cost])[0]! : best }, settings: { C: best.cost } };
}

/** Every frame of a segment has its class as the target; its context has none. */
function sequencesOf(examples: Part): Sequence[] {
  return examples.map(({ frames: { rows, first, data }, range, label }) => ({
    rows,
    input: data,
    targets: new Int16Array(rows).fill(-1).fill(label, range.from - first, range.to - first),
  }));
}

function heldOutBy(network: Network, dev: Part): HeldOut {
  const sequences = sequencesOf(dev);
  return heldOutOf(predictLogits(network, sequences).map((input, index) => ({ ...sequences[index]!, input })));
}

async function chooseNetwork(workspace: Workspace, lesson: Lesson, { train, dev, all }: Examples): Promise<Chosen> {
  const { training, fusion } = lesson.recipe;
  const setOf = (examples: Part): SequenceSet => varied(sequenceSet(sequencesOf(examples)), lesson);
  const first = firstNetwork(lesson);
  const validate = (network: Network): number => devScore(dev, networkScores(network, lesson.classes, dev));
  const tried = await trainRound(workspace, lesson, {
    step: 'Training',
    network: first,
    set: setOf(train),
    training,
    validate,
  });
  // A falling rate that is fitted into fewer epochs would not retrace the first run up to its best one.
  const epochs = all && training.schedule === 'cosine' ? training.epochs : tried.learning.bestEpoch;
  const again = { step: 'Training with dev', network: first, training: { ...training, epochs } };
  const { network } = all ? await trainRound(workspace, lesson, { ...again, set: setOf(all) }) : tried;
  const heldOut = fusion.late ? heldOutBy(tried.network, dev) : undefined;
  return { classifier: { network }, learning: tried.learning, settings: { epochs }, heldOut };
}

async function readExcerpts(
  reader: StreamReader,
  items: readonly SegmentItem[],
  { recipe, classes }: Lesson,
): Promise<Labelled<Excerpt>[]> {
  const excerpts: Labelled<Excerpt>[] = [];
  for (const { prepared, segments } of items) {
    const read = await reader.open(prepared);
    for (const { row, turn } of segments)
      excerpts.push({ ...readExcerpt(read, turn, recipe), label: classes.indexOf(row.label) });
  }
  return excerpts;
}

export async function fitSegments(workspace: Workspace, lesson: Lesson, items: Items<SegmentItem>): Promise<Fit> {
  const { recipe, classes, bases, provenance, init } = lesson;
  const reader = new StreamReader(workspace.cache, recipe, bases);
  const learnt = await readExcerpts(reader, [...items.train, ...items.copies.train], lesson);
  const moments = init?.moments ?? fitStreamMoments(recipe, () => learnt.map(({ streams }) => streams));
  const fuse = createFusion(recipe, moments);
  const fused = (excerpts: Labelled<Excerpt>[]): Part =>
    excerpts.map(({ streams, range, label }) => ({ frames: fuse(streams), range, label }));
  const train = fused(learnt.splice(0));
  const dev = fused(await readExcerpts(reader, items.dev, lesson));
  if (dev.length === 0)
    throw new InputError('The dev part has no segment that is long enough. Label more, or move some there.');
  const devCopies = fused(await readExcerpts(reader, items.copies.dev, lesson));
  const examples = { train, dev, all: recipe.segments.retrain ? [...train, ...dev, ...devCopies] : undefined };
  const { classifier, ...choice } =
    recipe.classifier === 'svm' ? chooseSvm(lesson, examples) : await chooseNetwork(workspace, lesson, examples);
  const lengths = Int32Array.from(train, ({ range }) => range.to - range.from).sort();
  const decoder = defaultDecoder(classes.filter((label) => label !== GARBAGE).length);
  const window = lengths[lengths.length >> 1];
  return { model: { recipe, classes, bases, moments, classifier, decoder, window, provenance }, ...choice };
}
