import { sum } from '../core/collections.js';
import { frameAt } from '../core/frames.js';
import { once } from '../core/once.js';
import { loadKernel } from './loader.js';

interface Exports {
  writeCells(floats: number, count: number, start: number): number;
  writeHundredths(hundredths: number, start: number): number;
}

/** The longest time or cell, such as `,-0.0001234567`, and what the kernel writes past the end. */
const CELL_BYTES = 16;
const NEWLINE = 0x0a;

const kernel = once(() => loadKernel<Exports>('decimal'));

/**
 * A line of UTF-8 text for each row: its time in seconds with two decimals, its label if there are labels, and its values
 * with up to seven significant digits, separated by commas. JavaScript's own formatting would take longer than
 * computing the features.
 */
export function decimalLines(times: Float64Array, values: Float32Array, labels?: readonly string[]): Uint8Array {
  const { heap, exports } = kernel();
  const width = values.length / times.length;
  const cells = labels?.map((label) => Buffer.from(`,${label}`));
  const most = CELL_BYTES * (values.length + times.length + 1) + sum(cells?.map((cell) => cell.length) ?? []);
  return heap.scoped(() => {
    const floats = heap.copy(values);
    const start = heap.reserve(most);
    const memory = heap.bytes(0, start + most);
    let end = start;
    for (let row = 0; row < times.length; row++) {
      end = exports.writeHundredths(frameAt(times[row]!, 100), end);
      const label = cells?.[row];
      if (label) memory.set(label, end);
      end = exports.writeCells(floats + 4 * row * width, width, end + (label?.length ?? 0));
      memory[end++] = NEWLINE;
    }
    return memory.slice(start, end);
  });
}
