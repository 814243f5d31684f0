import { createFrames, type Frames } from '../core/frames.js';
import { isValid } from './align.js';
import { withColumns } from './concatenate.js';

/** Adds each column's change per frame: a central difference, one-sided beside a gap or an end. */
export function withMotion(frames: Frames): Frames {
  const width = frames.columns.length;
  const columns = frames.columns.map((column) => `${column}_de`);
  const motion = createFrames(columns, frames.rows, frames.rate, frames.first);
  for (let row = 0; row < frames.rows; row++) {
    const frame = frames.first + row;
    const before = isValid(frames, frame - 1) ? row - 1 : row;
    const after = isValid(frames, frame + 1) ? row + 1 : row;
    if (!isValid(frames, frame) || before === after) continue;
    for (let column = 0; column < width; column++) {
      const change = frames.data[after * width + column]! - frames.data[before * width + column]!;
      motion.data[row * width + column] = change / (after - before);
    }
  }
  return withColumns(frames, motion);
}
