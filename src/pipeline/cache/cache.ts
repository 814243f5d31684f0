import { closeSync, existsSync, futimesSync, openSync, renameSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileError, InputError, messageOf, UsageError } from '../../core/errors.js';
import { ownerTag } from '../../core/owner-tag.js';
import { packageVersion } from '../../core/package.js';
import { bytesOf } from '../../core/typed-arrays.js';
import { type Entry, entryEnding, openEntry } from './entry.js';
import { digest, fileState, hashFile } from './fingerprint.js';
import { entryName, Store } from './store.js';

export interface CacheOptions {
  /** Default: `VOCALBURST_CACHE`, or `vocalburst` in the user's cache folder. */
  readonly folder?: string;
  /** In bytes. Default: `VOCALBURST_CACHE_GB` gigabytes, or 20. */
  readonly limit?: number;
  /** Keeps face images for later runs. Default: only if `VOCALBURST_KEEP_FACES` is 1. */
  readonly keepFaces?: boolean;
}

/** Plain data from which another thread opens the same cache, as part of the same run. */
export interface CacheSettings extends Required<CacheOptions> {
  readonly run: string;
  /** In milliseconds since 1970. */
  readonly started: number;
}

/** An entry in the making. Nobody sees it before `commit`. A failure to write discards it. */
export interface EntryWriter {
  append(bytes: ArrayBufferView): void;
  commit(meta: unknown): void;
  /** Does nothing after `commit`, so it can stand in a `finally`. */
  discard(): void;
}

/** Hashing a smaller file is as quick as looking its hash up. */
const REMEMBERED_BYTES = 256 * 1024;

function defaultFolder(): string {
  const { VOCALBURST_CACHE, XDG_CACHE_HOME } = process.env;
  return VOCALBURST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'vocalburst');
}

function defaultLimit(): number {
  const text = process.env.VOCALBURST_CACHE_GB || '20';
  if (!(Number(text) >= 0)) throw new UsageError(`VOCALBURST_CACHE_GB must be a number of gigabytes, not "${text}"`);
  return Number(text) * 1e9;
}

/** Results kept by content and settings. Any number of threads, processes and machines may use one folder at once. */
export class Cache {
  readonly options: CacheSettings;
  readonly store: Store;
  /** Holds this run's unfinished entries and face images. It is made on first use. */
  readonly runFolder: string;
  private joined = false;

  constructor(options: CacheOptions & Partial<CacheSettings> = {}) {
    this.options = {
      folder: resolve(options.folder ?? defaultFolder()),
      limit: options.limit ?? defaultLimit(),
      keepFaces: options.keepFaces ?? process.env.VOCALBURST_KEEP_FACES === '1',
      run: options.run ?? ownerTag(),
      started: options.started ?? Date.now(),
    };
    this.store = new Store(this.options.folder);
    this.runFolder = join(this.store.runs, this.options.run);
  }

  /** The key of everything that a result depends on: plain data and typed arrays. The release is part of it. */
  key(...parts: readonly unknown[]): string {
    return digest(packageVersion, ...parts);
  }

  /** A hash of a file's content. An unchanged large file is read only once. */
  async fingerprint(file: string): Promise<string> {
    try {
      const { signature, settled, size } = fileState(file);
      if (size < REMEMBERED_BYTES || !settled) return await hashFile(file);
      const key = this.key('fingerprint', signature);
      const known = this.recall<string>(key);
      if (known) return known;
      const hash = await hashFile(file);
      this.remember(key, hash);
      return hash;
    } catch (error) {
      throw fileError(file, error);
    }
  }

  /** Keeps a small value that can be worked out again. With a full or read-only cache, it does nothing. */
  remember(key: string, value: unknown): void {
    try {
      this.create(key).commit(value);
    } catch {}
  }

  /** The value that `remember` kept, if the cache can give it. */
  recall<Value>(key: string): Value | undefined {
    try {
      const entry = this.open<Value>(key);
      entry?.close();
      return entry?.meta;
    } catch {
      return undefined;
    }
  }

  /** The entry, which is safe from eviction from now until the run ends or releases it. */
  open<Meta = unknown>(key: string): Entry<Meta> | undefined {
    const path = [
      join(this.store.entries, entryName(key, false)),
      join(this.runFolder, entryName(key, true)),
      join(this.store.entries, entryName(key, true)),
    ].find((candidate) => existsSync(candidate));
    if (path === undefined) return undefined;
    this.writing(() => this.join());
    return openEntry(path);
  }

  /** Whether `open` finds the entry. */
  has(key: string): boolean {
    const entry = this.open(key);
    entry?.close();
    return entry !== undefined;
  }

  /** Starts an entry. One that holds `faceImages` goes when the run ends, unless the cache keeps faces. */
  create(key: string, { faceImages = false }: { readonly faceImages?: boolean } = {}): EntryWriter {
    const folder = faceImages && !this.options.keepFaces ? this.runFolder : this.store.entries;
    const temporary = join(this.runFolder, `${ownerTag()}.part`);
    let descriptor: number | undefined = this.writing(() => {
      this.join();
      return openSync(temporary, 'w', 0o600);
    });
    let size = 0;
    const discard = (): void => {
      if (descriptor === undefined) return;
      closeSync(descriptor);
      descriptor = undefined;
      rmSync(temporary, { force: true });
    };
    const append = (view: ArrayBufferView): void => {
      const bytes = bytesOf(view);
      const { byteLength } = bytes;
      for (let done = 0; done < byteLength; )
        done += this.writing(() => writeSync(descriptor!, bytes, done, Math.min(byteLength - done, 2 ** 30)), discard);
      size += byteLength;
    };
    const commit = (meta: unknown): void => {
      append(entryEnding(size, meta));
      const finished = descriptor!;
      const now = new Date();
      descriptor = undefined;
      futimesSync(finished, now, now);
      // A network file system reports a failed write only on closing, so the name is given after that.
      closeSync(finished);
      this.writing(() => renameSync(temporary, join(folder, entryName(key, faceImages))));
      this.store.count(size);
    };
    return { append, commit, discard };
  }

  /** Declares that this run is done with the entries last used before `time`, in milliseconds, and keeps the limit. */
  release(time: number): void {
    if (!existsSync(this.runFolder)) return;
    this.writing(() => writeFileSync(join(this.runFolder, 'since'), `${time}`, { mode: 0o600 }));
    this.store.trim(this.options.limit);
  }

  /** Ends the run: removes its face images and unfinished entries, and keeps the limit. */
  end(): void {
    if (!existsSync(this.runFolder)) return;
    rmSync(this.runFolder, { recursive: true, force: true });
    this.joined = false;
    this.store.trim(this.options.limit);
  }

  private join(): void {
    if (this.joined) return;
    const since = join(this.runFolder, 'since');
    if (!existsSync(since)) {
      this.store.prepare(this.runFolder);
      writeFileSync(since, `${this.options.started}`, { mode: 0o600 });
    }
    this.joined = true;
  }

  /** Runs a write. On a full disk, it gives up old entries for as long as there are any. */
  private writing<Result>(write: () => Result, onFailure?: () => void): Result {
    try {
      return write();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENOSPC' && this.store.trim(0).length > 0) return this.writing(write, onFailure);
      onFailure?.();
      if (code === undefined) throw error;
      const cause = messageOf(fileError(this.options.folder, error));
      throw new InputError(`cannot write to the cache, ${cause}; make room, or set VOCALBURST_CACHE to another folder`);
    }
  }
}
