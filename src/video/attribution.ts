import { argmax, indices, sum } from '../core/collections.js';
import {
  type FrameRange,
  type Frames,
  frameRange,
  framesWithin,
  PICTURE_RATE,
  sliceFrames,
  validRows,
} from '../core/frames.js';
import { duration, type Interval, union } from '../core/interval.js';
import {
  agreement,
  expectedMovement,
  JITTER,
  MOUTH_COLUMNS,
  mouthFrames,
  movement,
  SYNC_MARGIN,
  soundContext,
} from './lip-sync.js';
import type { FaceTracks } from './tracks.js';

/** A sound whose maker is sought, with its class if that is known. */
export interface Sound extends Interval {
  readonly label?: string;
}

/** Reads the recording's `bandEnergies`. */
export type BandReader = (range: FrameRange) => Frames;

/** The faces whose mouths move during a sound, each with its agreement at every one of `DELAYS`. */
interface Evidence {
  readonly window: FrameRange;
  readonly faces: readonly { readonly id: string; readonly agreements: readonly number[] }[];
}

/** A word is too short to judge by, so the talk around it counts too. */
const CONTEXT = PICTURE_RATE;
/** Laughter and consent are answers: the talk around them is mostly someone else's. */
const ANSWERS: readonly (string | undefined)[] = ['laughter', 'consent'];
const ANSWER_CONTEXT = 8;
/** A mouth starts to move before its sound and closes after it. */
const SLACK = 4;
/** Calls show the picture up to a quarter of a second before or after the sound. */
const MOST_DELAY = 6;
const DELAYS = indices(2 * MOST_DELAY + 1).map((index) => index - MOST_DELAY);
/** By how much a delay must beat none, on the evidence of one second. */
const DELAY_DOUBT = 0.35;
/** The agreement that a face needs, and its lead over the next, in a window of two seconds or more. */
const LEAST_AGREEMENT = 0.25;
const LEAST_LEAD = 0.04;
/** Faces that agree this well are all making the sound, however near their scores. */
const CERTAIN = 0.55;
/** A laughing mouth is open, in eye distances, and this much wider than its owner's usual one. */
const GRIN = { opening: 0.05, widening: 1.15, around: 10 * PICTURE_RATE };

function widen({ from, to }: FrameRange, frames: number): FrameRange {
  return { from: from - frames, to: to + frames };
}

/** The pictures of a sound; at least one. */
export function picturesDuring(sound: Interval): FrameRange {
  const { from, to } = frameRange(sound, PICTURE_RATE);
  return { from, to: Math.max(to, from + 1) };
}

function isMoving(moving: Frames, range: FrameRange): boolean {
  const { data } = sliceFrames(moving, widen(range, SLACK));
  return sum(data.map((value) => value * value)) > data.length * (1.5 * JITTER) ** 2;
}

function gather(tracks: FaceTracks, readBands: BandReader, sound: Sound): Evidence {
  const range = picturesDuring(sound);
  const window = widen(range, ANSWERS.includes(sound.label) ? ANSWER_CONTEXT : CONTEXT);
  const read = widen(window, SYNC_MARGIN + MOST_DELAY);
  const expected = expectedMovement(soundContext(readBands, read));
  const faces = tracks.participants
    .filter(({ visible }) => framesWithin(visible, range) > 0)
    .map(({ id }) => ({ id, moving: movement(mouthFrames(tracks.points(id, read))) }))
    .filter(({ moving }) => isMoving(moving, range))
    .map(({ id, moving }) => ({ id, agreements: DELAYS.map((delay) => agreement(expected, moving, window, delay)) }));
  return { window, faces };
}

/** The index of the one delay that suits the whole recording. Chosen sound by sound, it would fit any mouth. */
function commonDelay(all: readonly Evidence[]): number {
  const telling = all.filter(({ faces }) => faces.length > 0);
  const seconds =
    sum(union(telling.map(({ window }) => ({ start: window.from, end: window.to }))).map(duration)) / PICTURE_RATE;
  return argmax(
    DELAYS.map((delay, index) => {
      const best = telling.map(({ faces }) => Math.max(...faces.map(({ agreements }) => agreements[index]!)));
      return sum(best) - (delay === 0 ? 0 : (best.length * DELAY_DOUBT) / Math.sqrt(seconds || 1));
    }),
  );
}

/** A face that moves with a sound. */
export interface Match {
  readonly id: string;
  /** Its agreement, discounted where the window is short and chance agreement higher. */
  readonly score: number;
}

/** For each sound, the faces that move with it, best first. */
export function matchFaces(tracks: FaceTracks, readBands: BandReader, sounds: readonly Sound[]): Match[][] {
  const all = sounds.map((sound) => gather(tracks, readBands, sound));
  const delay = commonDelay(all);
  return all.map(({ window, faces }) => {
    const trust = Math.sqrt(Math.min(1, (window.to - window.from) / (2 * CONTEXT)));
    return faces
      .map(({ id, agreements }) => ({ id, score: trust * agreements[delay]! }))
      .filter(({ score }) => score >= LEAST_AGREEMENT)
      .sort((a, b) => b.score - a.score);
  });
}

function isGrinning(tracks: FaceTracks, id: string, range: FrameRange): boolean {
  const mouth = mouthFrames(tracks.points(id, widen(range, GRIN.around)));
  const quantile = (frames: Frames, column: string, share: number): number => {
    const values = Float32Array.from(validRows([frames]), (row) => row[MOUTH_COLUMNS.indexOf(column)]!).sort();
    return values[Math.floor(share * values.length)] ?? 0;
  };
  const during = sliceFrames(mouth, range);
  return (
    quantile(during, 'opening', 0.5) > GRIN.opening &&
    quantile(during, 'width', 0.5) > GRIN.widening * quantile(mouth, 'width', 0.25)
  );
}

/**
 * Who made a sound, given its matches: the best face if it leads, and nobody if unsure. The lips hardly follow the
 * pulses of a laugh, so laughter goes to everyone who breaks into an open grin, where anyone does.
 */
export function credit(tracks: FaceTracks, sound: Sound, matches: readonly Match[]): string[] {
  const ids = tracks.participants.map(({ id }) => id);
  const grinning = sound.label === 'laughter' ? ids.filter((id) => isGrinning(tracks, id, picturesDuring(sound))) : [];
  if (grinning.length > 0) return grinning;
  const leaders = matches.filter(({ score }) => score > matches[0]!.score - LEAST_LEAD);
  const sure = leaders.length === 1 || leaders.every(({ score }) => score >= CERTAIN);
  return sure ? ids.filter((id) => leaders.some((leader) => leader.id === id)) : [];
}
