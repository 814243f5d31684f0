import { utimes } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Pool, Progress } from '../core/tasks.js';
import type { DecodedSound } from '../media/decoded-sound.js';
import { Cache, type CacheOptions } from './cache/cache.js';
import { createPool } from './pool/pool.js';

/** What every command takes besides its own options. */
export interface RunOptions {
  /** The number of threads that compute. Default: one for each core. */
  readonly jobs?: number;
  /** The cache's folder, or its options. */
  readonly cache?: string | CacheOptions;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Takes notes and warnings, a line each. */
  readonly onMessage?: (message: string) => void;
}

/** What one command works with. */
export interface Workspace extends Pick<RunOptions, 'signal' | 'onProgress' | 'onMessage'> {
  readonly pool: Pool;
  readonly cache: Cache;
  /** In the work on one file of many: its sound, if that was decoded ahead. */
  readonly decoded?: DecodedSound;
}

const HEARTBEAT_MS = 60_000;

/** Runs `work` with a pool and a cache. However it ends, the workers stop and the run's face images go. */
export async function withWorkspace<Result>(
  options: RunOptions,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { jobs = availableParallelism(), signal, onProgress, onMessage } = options;
  const cache = new Cache(typeof options.cache === 'string' ? { folder: options.cache } : options.cache);
  cache.store.sweep();
  const pool = createPool(jobs, { signal });
  // Other machines can tell only from its folder's time that this run is alive.
  const heartbeat = setInterval(() => utimes(cache.runFolder, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  const end = (): void => cache.end();
  process.once('exit', end);
  try {
    return await work({ pool, cache, signal, onProgress, onMessage });
  } finally {
    clearInterval(heartbeat);
    await pool.close();
    process.off('exit', end);
    end();
  }
}
