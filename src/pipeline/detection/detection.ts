import type { VocalEvent } from '../../core/events.js';
import type { Seconds } from '../../core/interval.js';
import type { FaceTracks } from '../../video/tracks.js';
import type { StoredFrames } from '../cache/frames.js';
import type { Source } from '../features/prepare.js';

/** One sound that was searched: a recording's mix, or one person's channel, track or file. */
export interface Voice {
  readonly source: Source;
  /** What a person's own sound is called before any naming, such as `channel1`; absent for a mix. */
  readonly id?: string;
  /** Whose it is; absent for a mix. */
  readonly participant?: string;
  /** The level in decibels of full scale, 100 rows a second; absent for a recording without sound. */
  readonly levels?: StoredFrames;
  /** A column for `garbage` and for each class, 100 rows a second. */
  readonly posteriors: StoredFrames;
}

/** All that was found in one call. Its frames are in the cache, and can be read until the run ends. */
export interface Detection {
  /** The input as the user named it: a file, or the folder of one call. */
  readonly input: string;
  /** The file to play: the one with the picture, if there is one. */
  readonly media: string;
  readonly duration: Seconds;
  /** The classes of events, without `garbage`. */
  readonly classes: readonly string[];
  /** By time. */
  readonly events: readonly VocalEvent[];
  /** Everyone whom an event can be credited to: faces in reading order, then people who are only heard. */
  readonly participants: readonly string[];
  /** Absent when there is no picture, or faces were skipped. Its ids are the names in `participants`. */
  readonly tracks?: FaceTracks;
  readonly voices: readonly Voice[];
  /** What was missing, a line each. */
  readonly notes: readonly string[];
}
