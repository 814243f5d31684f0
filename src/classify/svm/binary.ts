// The two-class SVM. A small problem is solved on its whole Gram matrix. A large one is solved a working set at a time,
// so that memory grows with the examples and not with their square.
import { indices, sum } from '../../core/collections.js';
import type { Matrix } from '../../kernels/matrix.js';
import { type Dual, optimiseDual } from '../../kernels/svm.js';
import { expand, gramMatrix, pickRows, type Similarity } from './gram.js';

/** LIBSVM's defaults for when to stop. */
const TOLERANCE = 1e-3;
const MAX_STEPS = 10_000_000;
/** The most examples whose Gram matrix is held: 16 MiB. */
const WORKING_SET = 2048;
/** Steps for each example of a working set. A problem that needs more is hard: a high cost, and classes that overlap. */
const PATIENCE = 50;
/** In a hard problem few examples still move, so its working sets are the free ones and this many more. */
const NEWCOMERS = 128;

export interface Machine {
  /** One for each example; 0 unless it is a support vector. */
  readonly coefficients: Float64Array;
  readonly bias: number;
}

/** The examples whose coefficients may rise, by falling residual, and those whose may fall, by rising residual. */
function movable({ coefficients, bounds, residuals }: Dual): { rising: number[]; falling: number[] } {
  const order = indices(bounds.length).sort((a, b) => residuals[b]! - residuals[a]!);
  return {
    rising: order.filter((i) => coefficients[i]! < Math.max(0, bounds[i]!)),
    falling: order.filter((i) => coefficients[i]! > Math.min(0, bounds[i]!)).reverse(),
  };
}

function isFree({ coefficients, bounds }: Dual, example: number): boolean {
  return coefficients[example] !== 0 && coefficients[example] !== bounds[example];
}

function biasOf(dual: Dual): number {
  const free = dual.residuals.filter((_, example) => isFree(dual, example));
  if (free.length > 0) return sum(free) / free.length;
  const { rising, falling } = movable(dual);
  return (dual.residuals[rising[0]!]! + dual.residuals[falling[0]!]!) / 2;
}

/** Solves for some examples with the others held, then brings all residuals up to date. Returns the steps taken. */
function optimisePart(similarity: Similarity, examples: Matrix, dual: Dual, part: number[], tolerance: number): number {
  const local: Dual = {
    coefficients: Float64Array.from(part, (i) => dual.coefficients[i]!),
    bounds: Float64Array.from(part, (i) => dual.bounds[i]!),
    residuals: Float32Array.from(part, (i) => dual.residuals[i]!),
  };
  const steps = optimiseDual(
    gramMatrix(similarity, pickRows(examples, part)),
    local,
    tolerance,
    PATIENCE * part.length,
  );
  const moved = indices(part.length).filter((k) => local.coefficients[k] !== dual.coefficients[part[k]!]);
  const changes = Float32Array.from(moved, (k) => local.coefficients[k]! - dual.coefficients[part[k]!]!);
  const vectors = pickRows(
    examples,
    moved.map((k) => part[k]!),
  );
  const { data } = expand(similarity, vectors, { rows: 1, columns: moved.length, data: changes }, examples);
  for (const k of moved) dual.coefficients[part[k]!] = local.coefficients[k]!;
  for (let i = 0; i < data.length; i++) dual.residuals[i]! -= data[i]!;
  return steps;
}

function optimiseInParts(similarity: Similarity, examples: Matrix, dual: Dual, hard = false): void {
  let part = hard ? indices(examples.rows) : [];
  for (let steps = 0; steps < MAX_STEPS; ) {
    const { rising, falling } = movable(dual);
    const violation = dual.residuals[rising[0]!]! - dual.residuals[falling[0]!]!;
    if (violation < TOLERANCE) return;
    // Keeping the last set's free examples stops two sets from undoing each other's work in turn.
    const next = new Set(part.filter((example) => isFree(dual, example)).slice(-WORKING_SET / 2));
    const size = Math.min(hard ? next.size + NEWCOMERS : WORKING_SET - 1, examples.rows);
    for (let rank = 0; next.size < size; rank++)
      for (const example of [rising[rank], falling[rank]]) if (example !== undefined) next.add(example);
    part = [...next];
    const taken = optimisePart(similarity, examples, dual, part, Math.max(TOLERANCE / 2, violation / 10));
    hard ||= taken === PATIENCE * part.length;
    steps += taken;
  }
}

/**
 * A machine for each cost. `weights` holds each example's share of the cost, negative in the second class. The costs
 * share one Gram matrix, and each starts from the solution for the next lower one.
 */
export function trainMachines(
  similarity: Similarity,
  examples: Matrix,
  weights: Float64Array,
  costs: readonly number[],
): Machine[] {
  const gram = examples.rows <= WORKING_SET ? gramMatrix(similarity, examples) : undefined;
  const coefficients = new Float64Array(examples.rows);
  const residuals = Float32Array.from(weights, Math.sign);
  const most = examples.rows > 4 * NEWCOMERS ? PATIENCE * examples.rows : MAX_STEPS;
  const machines = new Map<number, Machine>();
  for (const cost of costs.toSorted((a, b) => a - b)) {
    const dual = { coefficients, residuals, bounds: weights.map((weight) => weight * cost) };
    if (!gram) optimiseInParts(similarity, examples, dual);
    else if (optimiseDual(gram, dual, TOLERANCE, most) === most) optimiseInParts(similarity, examples, dual, true);
    machines.set(cost, { coefficients: coefficients.slice(), bias: biasOf(dual) });
  }
  return costs.map((cost) => machines.get(cost)!);
}
