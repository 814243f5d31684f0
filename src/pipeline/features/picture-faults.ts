// What a bad connection does to the picture, applied to face features as they are read.
import { type FrameRange, type Frames, rowOf } from '../../core/frames.js';
import { Random } from '../../core/random.js';

export interface PictureFaults {
  /** The share of pictures in which the face is lost, each by chance. */
  readonly lost?: number;
  /** Pictures by which the picture lags behind the sound; negative where it leads. */
  readonly lag?: number;
  /** These decide which pictures are lost. A larger share loses the same ones and more. */
  readonly keys: readonly (string | number)[];
}

/** Gives the pictures of a range, in a block that the caller may change. */
export type ReadPictures = (range: FrameRange) => Frames;

/** A reader of a recording's `count` pictures that suffers these faults. */
export function withFaults(
  read: ReadPictures,
  count: number,
  { lost = 0, lag = 0, keys }: PictureFaults,
): ReadPictures {
  const random = new Random(...keys);
  const kept = Uint8Array.from({ length: count }, () => Number(random.uniform() >= lost));
  return ({ from, to }) => {
    const frames = read({ from: from - lag, to: to - lag });
    const valid = frames.valid ?? new Uint8Array(frames.rows).fill(1);
    for (let row = 0; row < frames.rows; row++) {
      if (kept[frames.first + row]) continue;
      valid[row] = 0;
      rowOf(frames, row).fill(0);
    }
    return { ...frames, first: frames.first + lag, valid };
  };
}
