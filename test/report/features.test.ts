import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { FEATURE_FORMATS } from '../../src/report/features/formats.js';
import { scratchFolder } from '../support/files.js';

const folder = scratchFolder();
const block = (times, participants, values) => ({
  times: Float64Array.from(times),
  participants,
  values: Float32Array.from(values),
});
const FACES = {
  columns: ['mfcc[1]', 'chin_x'],
  participants: ['P1', 'P2'],
  blocks: [block([0, 0], ['P1', 'P2'], [1.5, -2, 0.25, 1000]), block([], [], []), block([0.04], [''], [7, 0])],
};

async function written(format, table) {
  const path = join(folder, `features.${format}`);
  await FEATURE_FORMATS[format](table, path);
  return path;
}

describe('feature formats', () => {
  it('writes CSV', async () => {
    expect(Papa.parse(readFileSync(await written('csv', FACES), 'utf8').trim(), { dynamicTyping: true }).data).toEqual([
      ['time', 'participant', 'mfcc[1]', 'chin_x'],
      [0, 'P1', 1.5, -2],
      [0, 'P2', 0.25, 1000],
      [0.04, null, 7, 0],
    ]);
  });

  it('writes ARFF with a nominal participant that can be missing', async () => {
    const [header, data] = readFileSync(await written('arff', FACES), 'utf8').split('@data\n');
    expect(header.match(/@attribute.*/g)).toEqual([
      '@attribute time numeric',
      '@attribute participant {P1,P2}',
      '@attribute mfcc[1] numeric',
      '@attribute chin_x numeric',
    ]);
    expect(data).toBe('0.00,P1,1.5,-2\n0.00,P2,0.25,1000\n0.04,?,7,0\n');
  });

  it('writes the bytes that numpy.save does', async () => {
    const header = `\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }`.padEnd(127);
    const matrix = Float32Array.of(0, 1, 1.5, -2, 0, 2, 0.25, 1000, 0.04, 0, 7, 0);
    expect(readFileSync(await written('npy', FACES))).toEqual(
      Buffer.concat([Buffer.from(`${header}\n`, 'latin1'), Buffer.from(matrix.buffer)]),
    );
  });

  it('writes Parquet, also without rows', async () => {
    const read = async (table) =>
      parquetReadObjects({ file: await asyncBufferFromFile(await written('parquet', table)) });
    expect(await read(FACES)).toEqual([
      { time: 0, participant: 'P1', 'mfcc[1]': 1.5, chin_x: -2 },
      { time: 0, participant: 'P2', 'mfcc[1]': 0.25, chin_x: 1000 },
      { time: 0.04, participant: null, 'mfcc[1]': 7, chin_x: 0 },
    ]);
    expect(await read({ ...FACES, blocks: [] })).toEqual([]);
  });

  it('writes a long table as several row groups', async () => {
    const columns = Array.from({ length: 100 }, (_, index) => `c${index}`);
    const blocks = Array.from({ length: 25 }, (_, index) => ({
      times: new Float64Array(1000).map((_, row) => 1000 * index + row),
      values: new Float32Array(100_000).map((_, at) => 100_000 * index + at),
    }));
    const file = await asyncBufferFromFile(await written('parquet', { columns, blocks }));
    expect((await parquetMetadataAsync(file)).row_groups).toHaveLength(2);
    const rows = await parquetReadObjects({ file, columns: ['time', 'c99'] });
    expect(rows).toHaveLength(25_000);
    expect(rows.every(({ time, c99 }, row) => time === row && c99 === 100 * row + 99)).toBe(true);
  });
});
