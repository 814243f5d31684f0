import { FRAME_RATE, type Frames, type Samples } from '../core/frames.js';
import type { Pool, Task } from '../core/tasks.js';
import { type DescriptorSet, definitionOf } from './descriptors.js';
import { type Chunk, Framer } from './framing.js';

/** A worker takes about as long to start as this thread takes for these frames, so shorter sound never starts one. */
const FRAMES_BEFORE_WORKERS = 120 * FRAME_RATE;
/** Fifteen seconds of sound to a task, so that its messages cost little beside its work. */
const TASK_ROWS = 1500;
const TASKS_AHEAD_PER_JOB = 2;

export function measureChunk({ set, chunk }: { readonly set: DescriptorSet; readonly chunk: Chunk }): unknown {
  return definitionOf(set).measure(chunk);
}

const MEASURE: Task<Parameters<typeof measureChunk>[0], unknown> = { module: 'audio/parallel.js', run: measureChunk };

/** A copy that workers read in place, in `spare` if that is large enough. */
function share(samples: Float32Array, spare: ArrayBufferLike | undefined): Float32Array {
  const fits = spare && spare.byteLength >= samples.byteLength;
  const copy = new Float32Array(fits ? spare : new SharedArrayBuffer(2 * samples.byteLength), 0, samples.length);
  copy.set(samples);
  return copy;
}

/**
 * The rows of `createDescriptors`, bit for bit, with the pool's workers measuring frames while this thread follows the
 * stream. It is for one long recording, and holds back far too much for a live one.
 */
export async function* describeOnPool(samples: Samples, set: DescriptorSet, pool: Pool): AsyncGenerator<Frames> {
  const definition = definitionOf(set);
  const framer = new Framer(definition.framing, TASK_ROWS);
  const tracker = definition.createTracker();
  const running: { readonly chunk: Chunk; readonly measured: Promise<unknown> }[] = [];
  const spare: ArrayBufferLike[] = [];
  const start = (view: Chunk): void => {
    const chunk = { ...view, samples: share(view.samples, spare.pop()) };
    const measured = pool.run(MEASURE, { set, chunk });
    // A failure is thrown when its turn comes, and not at all if the reader has stopped by then.
    measured.catch(() => {});
    running.push({ chunk, measured });
  };
  async function* finishAllBut(count: number): AsyncGenerator<Frames> {
    while (running.length > count) {
      const { chunk, measured } = running.shift()!;
      yield tracker.track(chunk, await measured);
      spare.push(chunk.samples.buffer);
    }
  }

  for await (const block of samples) {
    for (const chunk of framer.push(block)) {
      if (pool.jobs === 1 || chunk.first < FRAMES_BEFORE_WORKERS) yield tracker.track(chunk, definition.measure(chunk));
      else start(chunk);
      yield* finishAllBut(TASKS_AHEAD_PER_JOB * pool.jobs);
    }
  }
  yield* finishAllBut(0);
  const last = framer.flush();
  yield tracker.track(last, definition.measure(last));
}
