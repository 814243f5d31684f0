import { open } from 'node:fs/promises';
import { writeContent } from '../../core/atomic-files.js';
import type { FeatureTable } from '../../pipeline/extraction/table.js';

/** Room for any shape, and a multiple of 64 as the format asks. */
const HEADER_BYTES = 128;
const MAGIC = '\x93NUMPY\x01\x00';

function header(rows: number, width: number): Buffer {
  const length = HEADER_BYTES - MAGIC.length - 2;
  const fields = `{'descr': '<f4', 'fortran_order': False, 'shape': (${rows}, ${width}), }`;
  return Buffer.from(`${MAGIC}${String.fromCharCode(length, 0)}${fields.padEnd(length - 1)}\n`, 'latin1');
}

/** One matrix of 32-bit floats with the columns of the CSV. A participant is its number, 3 for P3, and nobody is 0. */
export async function writeNpy(table: FeatureTable, path: string): Promise<void> {
  const { length: count } = table.columns;
  const leading = table.participants ? 2 : 1;
  const width = leading + count;
  const numbers = new Map(table.participants?.map((id, index) => [id, index + 1]));
  let rows = 0;
  async function* content(): AsyncGenerator<Uint8Array> {
    yield header(0, width);
    for await (const { times, participants, values } of table.blocks) {
      const matrix = new Float32Array(times.length * width);
      times.forEach((time, row) => {
        matrix[row * width] = time;
        if (participants) matrix[row * width + 1] = numbers.get(participants[row]!) ?? 0;
        matrix.set(values.subarray(row * count, (row + 1) * count), row * width + leading);
      });
      rows += times.length;
      yield new Uint8Array(matrix.buffer);
    }
  }
  await writeContent(path, content());
  // The number of rows is known only now.
  const file = await open(path, 'r+');
  await file.write(header(rows, width), 0, HEADER_BYTES, 0).finally(() => file.close());
}
