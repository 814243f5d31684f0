import { createFrames, type Frames } from '../core/frames.js';

/** Streams of the same frames, side by side. Validity is dropped: an invalid row of a stream stays zeros. */
export function concatenate(streams: readonly Frames[]): Frames {
  const { rows, rate, first, columns: firstColumns, data } = streams[0]!;
  if (streams.length === 1) return { rows, rate, first, columns: firstColumns, data };
  const columns = streams.flatMap((stream) => stream.columns);
  const fused = createFrames(columns, rows, rate, first);
  let offset = 0;
  for (const stream of streams) {
    const width = stream.columns.length;
    for (let row = 0, from = 0; row < rows; row++) {
      const to = row * columns.length + offset;
      for (let column = 0; column < width; column++) fused.data[to + column] = stream.data[from++]!;
    }
    offset += width;
  }
  return fused;
}

/** One column that is 1 where `frames` is valid and 0 elsewhere. */
export function presenceOf(frames: Frames, column: string): Frames {
  const data = frames.valid ? Float32Array.from(frames.valid) : new Float32Array(frames.rows).fill(1);
  return { rate: frames.rate, first: frames.first, rows: frames.rows, columns: [column], data };
}

/** A stream followed by more columns for the same frames, with the stream's validity. */
export function withColumns(frames: Frames, more: Frames): Frames {
  return { ...concatenate([frames, more]), ...(frames.valid && { valid: frames.valid }) };
}
