// The cache's files. Everything lies in one subfolder of our own, whatever else the user's folder holds:
//   entries/KEY.entry   what any run may use; its time of modification is its last use
//   runs/TAG/           a running command's unfinished entries and face images, and its `since`
//   tally               a line for each entry's bytes since they were last counted, which spares most runs a listing
// A run protects every entry that was used at or after the time in its `since`, so eviction needs no locks.
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { sum } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { isAbandoned, OWNER_TAG } from '../../core/owner-tag.js';

const ENTRY_NAME = /^[0-9a-f]{40}(\.faces)?\.entry$/;
/** File systems round times by up to 2 s, and machines' clocks differ. */
const SLACK_MS = 5000;
/** Machines that append at once can lose a line, so a tally is trusted for this long, and up to this many lines. */
const TALLY = { milliseconds: 3_600_000, lines: 5000 };

export interface StoredFile {
  readonly path: string;
  readonly bytes: number;
  /** In milliseconds since 1970. */
  readonly used: number;
  readonly faceImages: boolean;
}

export function entryName(key: string, faceImages: boolean): string {
  return `${key}${faceImages ? '.faces' : ''}.entry`;
}

/** Other runs add and remove files at any moment, so one that has just gone is no error. */
function list(folder: string, pattern: RegExp): { path: string; name: string; stats: Stats }[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch {
    return [];
  }
  return names
    .filter((name) => pattern.test(name))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = lstatSync(path, { throwIfNoEntry: false });
      return stats ? [{ path, name, stats }] : [];
    });
}

function sinceOf(run: string, started: number): number {
  try {
    return Number(readFileSync(join(run, 'since'), 'utf8'));
  } catch {
    return started;
  }
}

export class Store {
  readonly entries: string;
  readonly runs: string;
  private readonly root: string;
  private readonly tally: string;

  constructor(folder: string) {
    this.root = join(folder, 'vocalburst-1');
    this.entries = join(this.root, 'entries');
    this.runs = join(this.root, 'runs');
    this.tally = join(this.root, 'tally');
  }

  /** Makes the folders that a run writes to. */
  prepare(run: string): void {
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    // Whoever owns the folder could read the faces in it, or plant results. Root may use any user's.
    const user = process.getuid?.();
    if (user && statSync(this.root).uid !== user)
      throw new InputError(`${this.root}: belongs to another user; set VOCALBURST_CACHE to a folder of your own`);
    for (const folder of [this.entries, run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** Removes what killed runs have left, and returns the runs that are alive. */
  sweep(): { path: string; since: number }[] {
    return list(this.runs, new RegExp(`^${OWNER_TAG.source}$`)).flatMap(({ path, name, stats }) => {
      if (!isAbandoned(name, stats.mtimeMs)) return [{ path, since: sinceOf(path, stats.mtimeMs) }];
      rmSync(path, { recursive: true, force: true });
      return [];
    });
  }

  /** Every finished entry, the face images of running commands included. */
  files(): StoredFile[] {
    const folders = [this.entries, ...this.sweep().map((run) => run.path)];
    return folders
      .flatMap((folder) => list(folder, ENTRY_NAME))
      .map(({ path, name, stats }) => ({
        path,
        bytes: stats.size,
        used: stats.mtimeMs,
        faceImages: name.includes('.faces'),
      }));
  }

  /** Notes a new entry. Without a tally, or room in it, the next `trim` counts them all. */
  count(bytes: number): void {
    try {
      if (existsSync(this.tally)) appendFileSync(this.tally, `${bytes}\n`, { mode: 0o600 });
    } catch {
      rmSync(this.tally, { force: true });
    }
  }

  /** Removes the least recently used entries that no run needs, down to `limit` bytes, and returns them. */
  trim(limit: number): StoredFile[] {
    if (this.tallied() < limit) return [];
    const files = this.files().sort((a, b) => a.used - b.used);
    let excess = sum(files.map((file) => file.bytes)) - limit;
    const needed = Math.min(...this.sweep().map((run) => run.since)) - SLACK_MS;
    const removed: StoredFile[] = [];
    for (const file of files) {
      if (excess <= 0 || file.used >= needed) break;
      // A run may have opened it since it was listed.
      if (statSync(file.path, { throwIfNoEntry: false })?.mtimeMs !== file.used) continue;
      rmSync(file.path, { force: true });
      excess -= file.bytes;
      removed.push(file);
    }
    try {
      writeFileSync(
        this.tally,
        `${Date.now()}\n${sum(files.map((file) => file.bytes)) - sum(removed.map((file) => file.bytes))}\n`,
        { mode: 0o600 },
      );
    } catch {}
    return removed;
  }

  /** No less than the bytes of all entries. The tally's first line is the time at which they were counted. */
  private tallied(): number {
    try {
      const [counted = 0, ...sizes] = readFileSync(this.tally, 'utf8').split('\n').map(Number);
      if (Math.abs(Date.now() - counted) < TALLY.milliseconds && sizes.length < TALLY.lines) return sum(sizes);
    } catch {}
    return Number.POSITIVE_INFINITY;
  }
}
