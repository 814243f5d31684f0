// A recording is tracked in sections of fixed length, each from a fresh start and into entries of its own. So several
// cores can share one long video with the very result that one core gives.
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
  /** Without their looks, which are pictures of faces and so have an entry that goes when the run ends. */
  readonly runs: readonly Omit<Run, 'looks'>[];
}

/** A run's number within the section that its frames lie in. */
interface RunAddress extends FrameRange {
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

export function looksKey(cache: Cache, pointsKey: string): string {
  return cache.key('face looks', 1, pointsKey);
}

export function saveLooks(cache: Cache, pointsKey: string, runs: readonly Run[]): void {
  const looks = runs.map((run) => run.looks.map((look) => Buffer.from(look).toString('base64')));
  cache.create(looksKey(cache, pointsKey), { faceImages: true }).commit(looks);
}

/** A section's runs with their looks. */
export function loadRuns(cache: Cache, pointsKey: string, { runs }: Section): Run[] {
  const looks = cache.recall<string[][]>(looksKey(cache, pointsKey))!;
  return runs.map((run, index) => ({ ...run, looks: looks[index]!.map((look) => Buffer.from(look, 'base64')) }));
}
