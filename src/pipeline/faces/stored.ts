// A recording is tracked in sections of fixed length, each from a fresh start and into entries of its own. So a stopped
// run resumes, and several cores can share one long video with the very result that one core gives.
import { type FrameRange, PICTURE_RATE } from '../../core/frames.js';
import type { PatchOptions } from '../../video/patch.js';
import type { Run } from '../../video/runs.js';
import type { Participant } from '../../video/tracks.js';
import type { Cache } from '../cache/cache.js';
import type { Chunked } from './rows.js';

/** A fresh start costs a seek and a full search for faces: a few percent of a section this long. */
export const SECTION_FRAMES: number = 120 * PICTURE_RATE;

/** The metadata of a section's points. */
export interface Section extends Chunked {
  /** Both 0 when the section has no picture. */
  readonly width: number;
  readonly height: number;
  /** The frame after its last picture. */
  readonly end: number;
  /** Whether the recording has pictures after it. */
  readonly continues: boolean;
  readonly runs: readonly StoredRun[];
}

/** A run as JSON, with its looks in base64. */
type StoredRun = Omit<Run, 'looks'> & { readonly looks: readonly string[] };

export function storeRun(run: Run): StoredRun {
  return { ...run, looks: run.looks.map((look) => Buffer.from(look).toString('base64')) };
}

export function loadRun(run: StoredRun): Run {
  return { ...run, looks: run.looks.map((look) => Buffer.from(look, 'base64')) };
}

/** A run's number within the section that its frames lie in. */
export interface RunAddress extends FrameRange {
  readonly id: number;
}

/** What tracking found, as plain data for any thread. `openTracks` gives the points and patches. */
export interface TrackedRecording {
  readonly width: number;
  readonly height: number;
  readonly frames: number;
  readonly participants: readonly (Participant & { readonly runs: readonly RunAddress[] })[];
  /** The cache key of each section's points. */
  readonly keys: readonly string[];
}

export function patchKey(cache: Cache, pointsKey: string, patch: PatchOptions): string {
  return cache.key('face patches', 1, pointsKey, patch);
}
