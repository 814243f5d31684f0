import { type Frames, frameAt } from '../core/frames.js';
import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

interface Exports {
  writeCells(floats: number, count: number, start: number): number;
  writeHundredths(hundredths: number, start: number): number;
}

export interface LineOptions {
  /** Text that starts each line, with its comma. */
  readonly before?: string;
  /** Text that follows the time, with its comma. */
  readonly after?: string;
  /** The cells of an invalid row. */
  readonly missing?: string;
}

/** The longest time or cell, such as `,-0.0001234567`, and what the kernel writes past the end. */
const CELL_BYTES = 16;
const NEWLINE = 0x0a;

const kernel = once(() => loadKernel<Exports>('decimal'));

/**
 * A line of UTF-8 text for each row: its time in seconds with two decimals, then its values with up to seven
 * significant digits, separated by commas. JavaScript's own formatting would take longer than computing the features.
 */
export function frameLines(frames: Frames, { before = '', after = '', missing = '' }: LineOptions = {}): Uint8Array {
  const { heap, exports } = kernel();
  const { rows, first, rate, valid } = frames;
  const width = frames.columns.length;
  const [opening, label, gaps] = [Buffer.from(before), Buffer.from(after), Buffer.from(`,${missing}`.repeat(width))];
  const most = (rows + 1) * (opening.length + label.length + Math.max(gaps.length, CELL_BYTES * width) + CELL_BYTES);
  return heap.scoped(() => {
    const data = heap.copy(frames.data);
    const start = heap.allocate(most);
    const memory = heap.bytes(0, start + most);
    const write = (text: Uint8Array, to: number): number => {
      if (text.length > 0) memory.set(text, to);
      return to + text.length;
    };
    let end = start;
    for (let row = 0; row < rows; row++) {
      end = write(label, exports.writeHundredths(frameAt((first + row) / rate, 100), write(opening, end)));
      end = valid?.[row] === 0 ? write(gaps, end) : exports.writeCells(data + 4 * row * width, width, end);
      memory[end++] = NEWLINE;
    }
    return memory.slice(start, end);
  });
}
