import { createFrames, FRAME_RATE, rowOf, splitRange } from '../../core/frames.js';
import { blockOf, type FeatureBlock, type FeatureTable } from '../extraction/table.js';
import type { Detection } from './detection.js';

const BLOCK = 60 * FRAME_RATE;

/** The posteriors of a call. With several voices, each frame has those of the voice that is least like garbage. */
export function posteriorTable({ voices }: Detection): FeatureTable {
  const { columns } = voices[0]!.posteriors;
  const rows = Math.max(...voices.map(({ posteriors }) => posteriors.rows));
  function* blocks(): Generator<FeatureBlock> {
    for (const range of splitRange({ from: 0, to: rows }, BLOCK)) {
      const combined = createFrames(columns, range.to - range.from, FRAME_RATE, range.from);
      combined.data.fill(Number.POSITIVE_INFINITY);
      for (const { posteriors } of voices) {
        const own = posteriors.read(range);
        for (let row = 0, at = 0; row < own.rows; row++, at += columns.length)
          if (own.data[at]! < combined.data[at]!) combined.data.set(rowOf(own, row), at);
      }
      yield blockOf(combined);
    }
  }
  return { columns, blocks: blocks() };
}
