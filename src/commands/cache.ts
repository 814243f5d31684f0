import { sum } from '../core/collections.js';
import { parseOptions } from '../core/options.js';
import { Cache, type CacheOptions } from '../pipeline/cache/cache.js';
import type { StoredFile } from '../pipeline/cache/store.js';
import { cacheOptions } from './support/options.js';

/** How many entries of the cache there are, and their size. */
export interface CacheUsage {
  readonly entries: number;
  readonly bytes: number;
}

export interface CacheStatus extends CacheUsage {
  readonly folder: string;
  /** In bytes. */
  readonly limit: number;
  /** The part that holds images of faces. */
  readonly faceImages: CacheUsage;
}

function usage(files: readonly StoredFile[]): CacheUsage {
  return { entries: files.length, bytes: sum(files.map((file) => file.bytes)) };
}

/** Where the cache is and what it holds. */
export function showCache(options: CacheOptions = {}): CacheStatus {
  const cache = new Cache(parseOptions(cacheOptions, options, 'showCache'));
  const { folder, limit } = cache.options;
  const files = cache.store.files();
  return { folder, limit, ...usage(files), faceImages: usage(files.filter((file) => file.faceImages)) };
}

/** Removes the cache's entries, except those that a running command needs. Other files in its folder stay. */
export function clearCache(options: CacheOptions = {}): { removed: CacheUsage; inUse: CacheUsage } {
  const { store } = new Cache(parseOptions(cacheOptions, options, 'clearCache'));
  const removed = usage(store.trim(0));
  return { removed, inUse: usage(store.files()) };
}
