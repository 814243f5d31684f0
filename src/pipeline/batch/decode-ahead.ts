import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { remove } from '../../core/atomic-files.js';
import { distinct } from '../../core/collections.js';
import type { DecodedSound } from '../../media/decoded-sound.js';
import { type Clip, decodeTogether } from '../../media/together.js';
import { fileState } from '../cache/fingerprint.js';
import type { Workspace } from '../workspace.js';

/** Files for one start of ffmpeg. More would save little, and a damaged one sends all of its group the slow way. */
const GROUP = 16;
/** Bounds the decoded sound that waits on disk. */
const MOST_GROUPS_AHEAD = 8;

interface Waiting extends Clip {
  readonly signature: string;
}

/** Decodes the short clips among a list of files a group at a time, from the first that is asked for. */
export class DecodeAhead {
  private readonly files: readonly string[];
  /** The group of each file that has not been asked for. */
  private readonly untaken: Map<string, number>;
  private readonly groups = new Map<number, Promise<Waiting[]>>();
  private readonly stop = new AbortController();
  private folder: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    files: readonly string[],
  ) {
    this.files = distinct(files);
    this.untaken = new Map(this.files.map((file, index) => [file, Math.floor(index / GROUP)]));
  }

  /** The sound of a file, once; nothing where it has to be decoded alone. */
  async take(file: string): Promise<DecodedSound | undefined> {
    const own = this.untaken.get(file);
    if (own === undefined || this.stop.signal.aborted) return undefined;
    this.untaken.delete(file);
    for (let group = own; group < own + Math.min(MOST_GROUPS_AHEAD, this.workspace.pool.jobs); group++) {
      // Whatever goes wrong here is met again, and reported, when each file is read alone.
      if (!this.groups.has(group))
        this.groups.set(
          group,
          this.decode(group).catch(() => []),
        );
    }
    const clip = (await this.groups.get(own)!).find((each) => each.file === file);
    if (!clip || this.stop.signal.aborted) return undefined;
    const packets = readFileSync(clip.target);
    remove(clip.target);
    return fileState(file).signature === clip.signature ? { file, packets } : undefined;
  }

  async close(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.groups.values());
    if (this.folder !== undefined) remove(this.folder);
  }

  private async decode(group: number): Promise<Waiting[]> {
    const { cache, signal } = this.workspace;
    const named = this.files.slice(group * GROUP, (group + 1) * GROUP);
    if (named.length < 2) return [];
    cache.store.prepare(cache.runFolder);
    this.folder ??= mkdtempSync(join(cache.runFolder, 'sound-'));
    const clips = named.map((file, place) => ({
      file,
      target: join(this.folder!, `${group}-${place}.nut`),
      signature: fileState(file).signature,
    }));
    const done = await decodeTogether(clips, AbortSignal.any([this.stop.signal, ...(signal ? [signal] : [])]));
    for (const clip of clips) if (!done.includes(clip)) remove(clip.target);
    return done;
  }
}
