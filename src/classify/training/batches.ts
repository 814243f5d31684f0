import { setImmediate } from 'node:timers/promises';
import type { Random } from '../../core/random.js';
import type { Pool } from '../../core/tasks.js';
import { type Gradient, gradientTask, type Shard, shardGradient } from './gradient.js';
import type { Training } from './options.js';
import { type Sequence, type SequenceSet, shardsOf } from './sequences.js';

export interface EpochOptions {
  readonly random: Random;
  readonly pool?: Pool | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Hears the number of epochs done, fractions included. */
  readonly onProgress?: ((epochs: number) => void) | undefined;
}

const SEEDS = 2 ** 32;

/** The number of sequences in each update. */
export function batchSize(training: Training, set: SequenceSet): number {
  return training.optimiser === 'rprop' ? set.rows.length : training.batch;
}

/** A view's own copy, where sending it to a thread would clone a larger buffer behind it. */
function compact<View extends Float32Array | Int16Array>(view: View): View {
  return view.buffer instanceof ArrayBuffer && view.byteLength < view.buffer.byteLength ? (view.slice() as View) : view;
}

function forThread({ rows, input, targets, soft }: Sequence): Sequence {
  return { rows, input: compact(input), targets: compact(targets), soft: soft && compact(soft) };
}

function plus(total: Gradient | undefined, term: Gradient): Gradient {
  if (!total) return term;
  const { values } = total;
  for (let i = 0; i < values.length; i++) values[i]! += term.values[i]!;
  return { loss: total.loss + term.loss, weight: total.weight + term.weight, values };
}

/** The gradient of each batch of an epoch. Each is taken at `model.values` as they are when it is asked for. */
export async function* batchGradients(
  model: Omit<Shard, 'sequences' | 'seed'>,
  set: SequenceSet,
  size: number,
  epoch: number,
  { random, pool, signal, onProgress }: EpochOptions,
): AsyncGenerator<Gradient> {
  const threads = pool && pool.jobs > 1 ? pool : undefined;
  const draws = random.fork('epoch', epoch);
  const order = draws.shuffled([...set.rows.keys()]);
  const shardsFrom = (first: number): number[][] => shardsOf(order.slice(first, first + size), set.rows);
  const load = (shard: readonly number[]): Sequence[] =>
    shard.map((index) => set.load(index, epoch)).map((sequence) => (threads ? forThread(sequence) : sequence));
  const inFlight = threads ? 2 * threads.jobs : 1;
  let ahead: Sequence[][] = [];
  let done = 0;

  for (let first = 0; first < order.length; first += size) {
    const shards = shardsFrom(first);
    const loaded = ahead;
    const running: Promise<Gradient>[] = [];
    let total: Gradient | undefined;
    for (const [index, { length }] of shards.entries()) {
      for (const next of shards.slice(index + running.length, index + inFlight)) {
        const shard = { ...model, sequences: loaded.shift() ?? load(next), seed: draws.integer(SEEDS) };
        running.push(threads ? threads.run(gradientTask, shard) : Promise.resolve(shardGradient(shard)));
        // A failure is thrown when its turn comes; until then it must not count as unhandled.
        running.at(-1)!.catch(() => undefined);
      }
      await setImmediate();
      signal?.throwIfAborted();
      // The next batch loads while the threads work on this one.
      if (threads && index === 0)
        ahead = shardsFrom(first + size)
          .slice(0, inFlight)
          .map(load);
      total = plus(total, await running.shift()!);
      done += length;
      onProgress?.(epoch - 1 + done / order.length);
    }
    yield total!;
  }
}
