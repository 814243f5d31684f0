import { InputError } from '../../core/errors.js';
import { type FrameRange, type Frames, invalidFrames, PICTURE_RATE, rowOf } from '../../core/frames.js';
import { patchColumns } from '../../video/patch.js';
import { POINT_COLUMNS } from '../../video/points.js';
import type { FaceTracks } from '../../video/tracks.js';
import type { Cache } from '../cache/cache.js';
import type { Entry } from '../cache/entry.js';
import { type Chunked, POINT_BYTES, readRows, unpackPoints } from './rows.js';
import { patchKey, SECTION_FRAMES, type TrackedRecording } from './stored.js';

/** One kind of stored row. */
interface RowFormat {
  readonly columns: readonly string[];
  readonly bytes: number;
  keyOf(pointsKey: string): string;
  unpack(stored: Uint8Array, row: Float32Array): unknown;
}

/** The points and patches of a tracked recording, read from the cache as they are asked for. */
export function openTracks(cache: Cache, tracked: TrackedRecording): FaceTracks & { close(): void } {
  const entries = new Map<string, Entry<Chunked>>();
  const entryOf = (key: string): Entry<Chunked> => {
    const entry = entries.get(key) ?? cache.open<Chunked>(key);
    if (!entry) throw new InputError('tracked faces were removed from the cache while in use; run the command again');
    entries.set(key, entry);
    return entry;
  };
  const read = (id: string, range: FrameRange, format: RowFormat): Frames => {
    const frames = invalidFrames(format.columns, range, PICTURE_RATE);
    for (const run of tracked.participants.find((participant) => participant.id === id)!.runs) {
      if (run.to <= range.from || run.from >= range.to) continue;
      const entry = entryOf(format.keyOf(tracked.keys[Math.floor(run.from / SECTION_FRAMES)]!));
      for (const [frame, stored] of readRows(entry, run.id, range, format.bytes)) {
        format.unpack(stored, rowOf(frames, frame - range.from));
        frames.valid[frame - range.from] = 1;
      }
    }
    return frames;
  };
  const { width, height, frames, participants } = tracked;
  return {
    width,
    height,
    frames,
    participants,
    points: (id, range) =>
      read(id, range, { columns: POINT_COLUMNS, bytes: POINT_BYTES, keyOf: (key) => key, unpack: unpackPoints }),
    patches: (id, patch, range) =>
      read(id, range, {
        columns: patchColumns(patch),
        bytes: patch.size ** 2,
        keyOf: (key) => patchKey(cache, key, patch),
        unpack: (stored, row) => row.set(stored),
      }),
    close: () => {
      for (const entry of entries.values()) entry.close();
    },
  };
}
