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
  return pathToFileURL(resolve(packagePath('dist', 'workers'), module)).href;
}

/**
 * Workers start as tasks need them, and one that crashes or hangs fails only its own task. Tasks wait their turn
 * here: those in piscina's queue would be stranded once every worker had died.
 */
class WorkerPool implements ClosablePool {
  private readonly life = new AbortController();
  private readonly running = new Set<Promise<unknown>>();
  private readonly waiting: (() => void)[] = [];
  private free: number;
  private threads: Promise<Piscina<Request, Reply>> | undefined;
  private destroyed: Promise<void> | undefined;

  constructor(
    readonly jobs: number,
    private readonly signal?: AbortSignal,
  ) {
    this.free = jobs;
    if (signal?.aborted) this.abort();
    else signal?.addEventListener('abort', this.abort);
  }

  async run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    if (--this.free < 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    const result = this.jobs === 1 ? this.runHere(task, input) : this.runInWorker(task, input);
    this.running.add(result);
    try {
      return await result;
    } catch (error) {
      throw this.life.signal.reason ?? error;
    } finally {
      this.running.delete(result);
      this.free++;
      this.waiting.shift()?.();
    }
  }

  async close(): Promise<void> {
    this.stop();
    await Promise.allSettled([this.destroyed, ...this.running]);
  }

  private readonly abort = (): void => this.stop(this.signal?.reason);

  private stop(reason?: unknown): void {
    this.signal?.removeEventListener('abort', this.abort);
    this.life.abort(reason);
    this.destroyed ??= this.threads?.then((threads) => threads.destroy());
  }

  private async runHere<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    // Lets timers and signal handlers in between tasks that never wait.
    await setImmediate();
    this.life.signal.throwIfAborted();
    return task.run(input, this.life.signal);
  }

  private async runInWorker<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    this.life.signal.throwIfAborted();
    this.threads ??= this.start();
    const threads = await this.threads;
    this.life.signal.throwIfAborted();
    const request = { url: moduleUrl(task.module), name: task.run.name, input, transfers: task.transfers };
    const reply = await (task.stall === undefined ? threads.run(request) : runWatched(threads, request, task.stall));
    if ('error' in reply) throw unpackError(reply.error);
    return reply.output as Output;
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
    // An error outside any task means that workers cannot start.
    threads.on('error', (error) => this.stop(error));
    return threads;
  }
}

async function runWatched(threads: Piscina<Request, Reply>, request: Request, stall: Seconds): Promise<Reply> {
  const beats = new Int32Array(new SharedArrayBuffer(4));
  const hung = new AbortController();
  const watch = watchForStall(
    stall,
    // There is no beat while the worker starts.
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

/** A pool of `jobs` threads. A pool of one runs its tasks in the calling thread, without copying their inputs. */
export function createPool(jobs: number, { signal }: { readonly signal?: AbortSignal } = {}): ClosablePool {
  if (!Number.isInteger(jobs) || jobs < 1) throw new UsageError(`jobs must be a whole number from 1 up, not ${jobs}`);
  return new WorkerPool(jobs, signal);
}
