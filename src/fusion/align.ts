import { FRAME_RATE, type FrameRange, type Frames, invalidFrames, PICTURE_RATE, rowOf } from '../core/frames.js';

const FRAMES_PER_PICTURE = FRAME_RATE / PICTURE_RATE;

/** How a picture's values fill the audio frames that it spans. */
export type Alignment = 'hold' | 'interpolate';

/** Whether the frame of this number is among `frames` and was measured. */
export function isValid(frames: Frames, frame: number): boolean {
  const row = frame - frames.first;
  return row >= 0 && row < frames.rows && frames.valid?.[row] !== 0;
}

/** The pictures that cover a range of audio frames, and `margin` more on either side. */
export function picturesOf(range: FrameRange, margin = 0): FrameRange {
  return {
    from: Math.max(0, Math.floor(range.from / FRAMES_PER_PICTURE) - margin),
    to: Math.max(0, Math.ceil(range.to / FRAMES_PER_PICTURE) + margin),
  };
}

/** Exactly the frames of `range`: those that `frames` lacks are invalid. */
export function cover(frames: Frames, range: FrameRange): Frames {
  const rows = range.to - range.from;
  if (frames.first === range.from && frames.rows === rows) return frames;
  const covered = invalidFrames(frames.columns, range, frames.rate);
  for (let row = 0; row < rows; row++) {
    if (!isValid(frames, range.from + row)) continue;
    covered.valid[row] = 1;
    rowOf(covered, row).set(rowOf(frames, range.from + row - frames.first));
  }
  return covered;
}

/**
 * Values measured on pictures, on the audio clock. A frame is valid only if its own picture is, and interpolation
 * never reaches into a picture without the face, so a lost face is never filled with a stale one.
 */
export function alignToAudio(pictures: Frames, range: FrameRange, alignment: Alignment): Frames {
  const rows = range.to - range.from;
  const width = pictures.columns.length;
  const aligned = invalidFrames(pictures.columns, range, FRAME_RATE);
  for (let row = 0; row < rows; row++) {
    const place = (range.from + row + 0.5) / FRAMES_PER_PICTURE;
    const own = Math.floor(place);
    if (!isValid(pictures, own)) continue;
    const offCentre = place - own - 0.5;
    const neighbour = own + Math.sign(offCentre);
    const other = alignment === 'interpolate' && isValid(pictures, neighbour) ? neighbour : own;
    const a = (own - pictures.first) * width;
    const b = (other - pictures.first) * width;
    const weight = Math.abs(offCentre);
    aligned.valid[row] = 1;
    for (let column = 0; column < width; column++) {
      const value = pictures.data[a + column]!;
      aligned.data[row * width + column] = value + weight * (pictures.data[b + column]! - value);
    }
  }
  return aligned;
}
