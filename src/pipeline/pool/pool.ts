import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Piscina } from 'piscina';
import { UsageError } from '../../core/errors.js';
import type { Seconds } from '../../core/interval.js';
import { packagePath } from '../../core/package.js';
import { watchForStall } from '../../core/stall.js';
import type { Pool, Task } from '../../core/tasks.js';
import { type Reply, type Request, unpackError } from './messages.js';

export interface ClosablePool extends Pool {
  /** Ends the workers. Tasks that have not finished are rejected. */
  close(): Promise<void>;
}

function moduleUrl(module: string): string {
  return pathToFileURL(resolve(packagePath('dist'), module)).href;
}

/** Runs one task after another in this thread, without copying their inputs. */
class InlinePool implements ClosablePool {
  readonly jobs = 1;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly signal: AbortSignal,
    private readonly stop: () => void,
  ) {}

  run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    const result = this.last.then(async () => {
      // Lets timers and signal handlers in between tasks that never wait.
      await setImmediate();
      this.signal.throwIfAborted();
      return task.run(input, this.signal);
    });
    this.last = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.stop();
    await this.last;
  }
}

/** Starts workers as tasks need them. One that crashes or hangs fails its own task and is replaced. */
class ThreadPool implements ClosablePool {
  private threads: Promise<Piscina<Request, Reply>> | undefined;
  private closed: Promise<void> | undefined;

  constructor(
    readonly jobs: number,
    private readonly signal: AbortSignal,
    private readonly stop: () => void,
  ) {
    signal.addEventListener('abort', () => {
      this.closed = this.threads?.then((threads) => threads.destroy());
    });
  }

  async run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    this.signal.throwIfAborted();
    this.threads ??= this.start();
    const threads = await this.threads;
    this.signal.throwIfAborted();
    const request = { url: moduleUrl(task.module), name: task.run.name, input };
    const running = task.stall === undefined ? threads.run(request) : runWatched(threads, request, task.stall);
    const reply = await running.catch((error: unknown) => {
      throw this.signal.aborted ? this.signal.reason : error;
    });
    if ('error' in reply) throw unpackError(reply.error);
    return reply.output as Output;
  }

  async close(): Promise<void> {
    this.stop();
    await this.closed;
  }

  private async start(): Promise<Piscina<Request, Reply>> {
    const { Piscina } = await import('piscina');
    const threads = new Piscina<Request, Reply>({
      filename: moduleUrl('pipeline/pool/worker.js'),
      minThreads: 0,
      maxThreads: this.jobs,
      // A new worker would compile the kernels and load the models again.
      idleTimeout: Number.POSITIVE_INFINITY,
      recordTiming: false,
      // Some of the host's options, such as --input-type, stop a worker from starting.
      execArgv: [],
    });
    // A worker that dies between tasks has lost nothing.
    threads.on('error', () => {});
    return threads;
  }
}

async function runWatched(threads: Piscina<Request, Reply>, request: Request, stall: Seconds): Promise<Reply> {
  const beats = new Int32Array(new SharedArrayBuffer(4));
  const hung = new AbortController();
  const watch = watchForStall(
    stall,
    // There is no beat while the task waits for a worker.
    () => Atomics.load(beats, 0) || undefined,
    () => hung.abort(new Error(`it hung for ${stall} s and was stopped`)),
  );
  try {
    return await threads.run({ ...request, heartbeat: { beats, every: stall / 4 } }, { signal: hung.signal });
  } catch (error) {
    throw hung.signal.reason ?? error;
  } finally {
    clearInterval(watch);
  }
}

/** A pool of `jobs` threads. A pool of one runs its tasks in the calling thread, so a task may make one for itself. */
export function createPool(jobs: number, { signal }: { readonly signal?: AbortSignal } = {}): ClosablePool {
  if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError(`jobs must be a whole number from 1 up, not ${jobs}`);
  const life = new AbortController();
  const stop = (): void => {
    signal?.removeEventListener('abort', stop);
    life.abort(signal?.reason);
  };
  if (signal?.aborted) stop();
  else signal?.addEventListener('abort', stop);
  return jobs === 1 ? new InlinePool(life.signal, stop) : new ThreadPool(jobs, life.signal, stop);
}
