// The multi-class SVM: a machine for each pair of classes, and a vote, as in LIBSVM.
import * as z from 'zod';
import { argmax, groupBy, indices, sum } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import type { Tensor, Tensors } from '../../core/tensor.js';
import { type Matrix, multiply } from '../../kernels/matrix.js';
import { type Machine, trainMachines } from './binary.js';
import { expand, pickRows } from './gram.js';

const kernel = z.enum(['linear', 'rbf']);

export const svmSchema = z.strictObject({
  kernel: kernel.default('linear').describe('The kernel'),
  costs: z
    .array(z.number().positive())
    .min(1)
    .default([0.001, 0.01, 0.1, 1, 10])
    .describe('The values of C to choose from on the development set'),
  gamma: z.number().positive().optional().describe('The RBF kernel’s gamma; 1 / features if absent'),
  classWeights: z
    .enum(['balanced', 'none'])
    .default('balanced')
    .describe('Whether C is scaled so that each class weighs the same'),
});
export type SvmOptions = z.infer<typeof svmSchema>;

/** A trained SVM, but for its weights. */
export const svmModelSchema = z.object({
  kernel,
  cost: z.number().positive(),
  gamma: z.number().positive(),
  classes: z.int().min(2),
  /** The classes of each machine. A positive output is a vote for the first. */
  pairs: z.array(z.tuple([z.int().min(0), z.int().min(0)])).min(1),
});

export interface Svm extends z.infer<typeof svmModelSchema> {
  /**
   * `biases` has a value for each machine. A linear SVM has `planes`, a row for each machine. An RBF one has for each
   * class c its support vectors `vectors.c`, and `coefficients.c` with a row for each class that c is set against.
   */
  readonly weights: Tensors;
}

/** The log-odds of one class against another at the margin. */
const MARGIN_LOG_ODDS = 2;
/** Keeps the odds of an example far outside the margin finite. */
const MAX_LOG_ODDS = 60;

const toMatrix = ({ shape, data }: Tensor): Matrix => ({ rows: shape[0]!, columns: shape[1]!, data });
const toTensor = ({ rows, columns, data }: Matrix): Tensor => ({ shape: [rows, columns], data });

/** The examples of each class that occurs. */
type Members = ReadonlyMap<number, readonly number[]>;
type Pairs = Svm['pairs'];

function planeOf(examples: Matrix, { coefficients }: Machine): Float32Array {
  return multiply({ rows: 1, columns: examples.rows, data: Float32Array.from(coefficients) }, examples).data;
}

function planes(examples: Matrix, members: Members, pairs: Pairs, machines: readonly Machine[]): Tensors {
  const data = new Float32Array(pairs.length * examples.columns);
  for (const [index, pair] of pairs.entries()) {
    const own = pickRows(
      examples,
      pair.flatMap((label) => members.get(label)!),
    );
    data.set(planeOf(own, machines[index]!), index * examples.columns);
  }
  return { planes: { shape: [pairs.length, examples.columns], data } };
}

function supportVectors(
  examples: Matrix,
  members: Members,
  svm: Omit<Svm, 'weights'>,
  machines: readonly Machine[],
): Tensors {
  const tensors: Record<string, Tensor> = {};
  for (const [label, own] of members) {
    const against = new Map<number, Float64Array>();
    for (const [index, [first, second]] of svm.pairs.entries()) {
      if (first === label) against.set(second, machines[index]!.coefficients.subarray(0, own.length));
      if (second === label) against.set(first, machines[index]!.coefficients.subarray(-own.length));
    }
    const rows = [...against.values()];
    const kept = indices(own.length).filter((k) => rows.some((coefficients) => coefficients[k] !== 0));
    const data = new Float32Array(svm.classes * kept.length);
    for (const [other, coefficients] of against)
      data.set(
        kept.map((k) => coefficients[k]!),
        other * kept.length,
      );
    tensors[`vectors.${label}`] = toTensor(
      pickRows(
        examples,
        kept.map((k) => own[k]!),
      ),
    );
    tensors[`coefficients.${label}`] = { shape: [svm.classes, kept.length], data };
  }
  return tensors;
}

/** An SVM for each of `options.costs`. `rows` has an example a row, and should be standardised. */
export function trainSvms(rows: Tensor, labels: ArrayLike<number>, classes: number, options: SvmOptions): Svm[] {
  const examples = toMatrix(rows);
  const members = groupBy(indices(examples.rows), (example) => labels[example]!);
  const present = [...members.keys()].sort((a, b) => a - b);
  const pairs: Pairs = present.flatMap((a, index) => present.slice(index + 1).map((b): [number, number] => [a, b]));
  if (pairs.length === 0) throw new InputError('An SVM needs training segments of at least two classes.');
  const similarity = { kernel: options.kernel, gamma: options.gamma ?? 1 / examples.columns };
  const weightOf = (label: number): number =>
    options.classWeights === 'balanced' ? examples.rows / present.length / members.get(label)!.length : 1;
  const trained = pairs.map((pair) => {
    const own = pair.flatMap((label) => members.get(label)!);
    const weights = Float64Array.from(own, (i) => (labels[i] === pair[0] ? 1 : -1) * weightOf(labels[i]!));
    return trainMachines(similarity, pickRows(examples, own), weights, options.costs);
  });
  return options.costs.map((cost, index) => {
    const svm = { ...similarity, cost, classes, pairs };
    const machines = trained.map((byCost) => byCost[index]!);
    const biases = { shape: [pairs.length], data: Float32Array.from(machines, ({ bias }) => bias) };
    const rest =
      svm.kernel === 'linear'
        ? planes(examples, members, pairs, machines)
        : supportVectors(examples, members, svm, machines);
    return { ...svm, weights: { biases, ...rest } };
  });
}

/** Throws unless a loaded SVM's weights have the shapes that examples of `width` features need. */
export function checkSvm({ kernel, classes, pairs, weights }: Svm, width: number): void {
  const shapes: Record<string, number[]> = { biases: [pairs.length] };
  if (pairs.flat().some((label) => label >= classes)) throw new InputError('the SVM names a class that it lacks');
  if (kernel === 'linear') shapes.planes = [pairs.length, width];
  for (const label of kernel === 'rbf' ? pairs.flat() : []) {
    const count = weights[`vectors.${label}`]?.shape[0] ?? 0;
    shapes[`vectors.${label}`] = [count, width];
    shapes[`coefficients.${label}`] = [classes, count];
  }
  for (const [name, shape] of Object.entries(shapes))
    if (weights[name]?.shape.join() !== shape.join())
      throw new InputError(`the SVM's "${name}" is not ${shape.join(' x ')}`);
}

/** The output of each machine for each example. */
export function svmOutputs(svm: Svm, rows: Tensor): number[][] {
  const { weights, pairs, classes } = svm;
  const examples = toMatrix(rows);
  const biased = (output: (example: number, machine: number) => number): number[][] =>
    indices(examples.rows).map((i) => pairs.map((_, machine) => output(i, machine) + weights.biases!.data[machine]!));
  if (svm.kernel === 'linear') {
    const { data } = multiply(examples, toMatrix(weights.planes!), { transposeB: true });
    return biased((example, machine) => data[example * pairs.length + machine]!);
  }
  const sums = indices(classes).map((label) => {
    const vectors = weights[`vectors.${label}`];
    return vectors && expand(svm, toMatrix(vectors), toMatrix(weights[`coefficients.${label}`]!), examples).data;
  });
  return biased((example, machine) => {
    const [first, second] = pairs[machine]!;
    return sums[first]![example * classes + second]! + sums[second]![example * classes + first]!;
  });
}

/** Couples the machines' odds into a share for each class (Price et al., 1995). */
function couple({ pairs, classes }: Svm, outputs: readonly number[]): Float32Array {
  const votes = new Float64Array(classes);
  const oddsAgainst = new Float64Array(classes);
  for (const [machine, [first, second]] of pairs.entries()) {
    const logOdds = Math.max(-MAX_LOG_ODDS, Math.min(MAX_LOG_ODDS, MARGIN_LOG_ODDS * outputs[machine]!));
    votes[logOdds >= 0 ? first : second]!++;
    oddsAgainst[first]! += Math.exp(-logOdds);
    oddsAgainst[second]! += Math.exp(logOdds);
  }
  const shares = oddsAgainst.map((odds) => (odds > 0 ? 1 / (1 + odds) : 0));
  const total = sum(shares);
  const scores = Float32Array.from(shares, (share) => share / total);
  // The vote decides, and the scores only break its ties. Where they would differ, the winner takes the top score.
  const winner = argmax(votes.map((count, label) => count + scores[label]! / 2));
  const top = argmax(scores);
  [scores[winner], scores[top]] = [scores[top]!, scores[winner]!];
  return scores;
}

/**
 * For each example a score for each class. They sum to 1 and the largest is the vote's winner, but they are not
 * calibrated probabilities. A class that training lacked scores 0.
 */
export function svmScores(svm: Svm, rows: Tensor): Float32Array[] {
  return svmOutputs(svm, rows).map((outputs) => couple(svm, outputs));
}
