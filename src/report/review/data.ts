import type { VocalEvent } from '../../core/events.js';
import type { Interval, Seconds } from '../../core/interval.js';

/** Bytes, deflated and in base 64. */
export type Packed = string;

/** The page's element that holds its `ReviewData`. */
export const DATA_ID = 'review-data';
/** Values a second of a waveform and of a score curve. */
export const LEVEL_RATE = 50;
export const SCORE_RATE = 25;
/** The byte that stands for full height in a curve. A lane has no more pixels than this. */
export const CURVE_TOP = 63;
/** Picture frames in one piece of a face's points. The page unpacks only the pieces that it shows. */
export const PIECE_FRAMES = 1500;

export interface Face {
  /** The tracker's ids. There are several where faces were merged. */
  readonly ids: readonly string[];
  /** A data URL. */
  readonly thumbnail?: string;
  readonly visible: readonly Interval[];
  /** Pixels of the picture for one unit of the points. */
  readonly unit: number;
  /**
   * Samples of 16-bit integers: the frame within the piece, then x and y of each point. They lie column after column,
   * each as differences, all low bytes before all high bytes.
   */
  readonly pieces: readonly Packed[];
}

export interface Person {
  /** The same in every run on the recording, whatever names were given. */
  readonly id: string;
  readonly name: string;
  /** Every id that `--participant` knows them by; absent for someone who was added in the page. */
  readonly aliases?: readonly string[];
  readonly face?: Face;
}

export interface PageVoice {
  /** Relative to the recording's folder. */
  readonly file: string;
  readonly channel?: number;
  /** A person's id; absent for a mix. */
  readonly person?: string;
  readonly waveform: Packed;
  /** A curve for each class. */
  readonly scores: readonly Packed[];
}

export interface PageMedia {
  readonly name: string;
  /** From the page to the recording. */
  readonly link: string;
  /** The recording's absolute folder and URL, as they were when the page was written. */
  readonly folder: string;
  readonly url: string;
  readonly soundTracks: number;
  readonly hasPicture: boolean;
}

export interface PagePoints {
  readonly width: number;
  readonly height: number;
  /** Points in a sample. */
  readonly count: number;
  /** The most frames between two samples of a face that stays in view. */
  readonly stride: number;
}

/** All that the page knows of a call. */
export interface ReviewData {
  /** Stands for the recording's content: edits are kept under it. */
  readonly recording: string;
  /** Stands for the events and people that were found. */
  readonly run: string;
  readonly media: PageMedia;
  readonly duration: Seconds;
  readonly classes: readonly string[];
  /** Their participants are the ids of `people`. */
  readonly events: readonly VocalEvent[];
  readonly people: readonly Person[];
  readonly voices: readonly PageVoice[];
  readonly points?: PagePoints;
}
