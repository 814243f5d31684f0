import { type ColumnSource, fileWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { sum } from '../../core/collections.js';
import type { FeatureBlock, FeatureTable } from '../../pipeline/extraction/table.js';

/** Values in a row group: 8 MB of them, which bounds the memory and keeps the footer small. */
const GROUP_VALUES = 2 ** 21;

function schemaOf({ columns, participants }: FeatureTable): SchemaElement[] {
  const participant = {
    name: 'participant',
    type: 'BYTE_ARRAY',
    converted_type: 'UTF8',
    repetition_type: 'OPTIONAL',
  } as const;
  const fields: SchemaElement[] = [
    { name: 'time', type: 'DOUBLE', repetition_type: 'REQUIRED' },
    ...(participants ? [participant] : []),
    ...columns.map((name) => ({ name, type: 'FLOAT', repetition_type: 'REQUIRED' }) as const),
  ];
  return [{ name: 'features', num_children: fields.length }, ...fields];
}

function columnsOf(table: FeatureTable, blocks: readonly FeatureBlock[], rows: number): ColumnSource[] {
  const width = table.columns.length;
  const features = table.columns.map((name, column) => {
    const data = new Float32Array(rows);
    let row = 0;
    for (const { values } of blocks) for (let at = column; at < values.length; at += width) data[row++] = values[at]!;
    // Measurements hardly repeat, so a dictionary or compression would cost time and save nothing.
    return { name, data, encoding: 'PLAIN', statistics: false, offsetIndex: false } as const;
  });
  const participants = blocks.flatMap((block) => block.participants?.map((id) => id || null) ?? []);
  return [
    { name: 'time', data: blocks.flatMap(({ times }) => [...times]), encoding: 'PLAIN' },
    ...(table.participants ? [{ name: 'participant', data: participants }] : []),
    ...features,
  ];
}

/** The columns of the CSV. Where nobody is in view, the participant is null. */
export async function writeParquet(table: FeatureTable, path: string): Promise<void> {
  const writer = new ParquetWriter({ writer: fileWriter(path), schema: schemaOf(table), codec: 'UNCOMPRESSED' });
  let held: FeatureBlock[] = [];
  const heldRows = (): number => sum(held.map(({ times }) => times.length));
  const writeGroup = async (): Promise<void> => {
    const rows = heldRows();
    if (rows > 0) await writer.write({ columnData: columnsOf(table, held, rows), rowGroupSize: rows });
    held = [];
  };
  for await (const block of table.blocks) {
    held.push(block);
    if (heldRows() * (table.columns.length + 2) >= GROUP_VALUES) await writeGroup();
  }
  await writeGroup();
  await writer.finish();
}
