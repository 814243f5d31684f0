import { csvText } from '../../corpus/csv.js';
import { writeContent } from '../../pipeline/batch/staging.js';
import type { FeatureTable } from '../../pipeline/extraction/table.js';

async function* csv({ columns, hasParticipants, blocks }: FeatureTable): AsyncGenerator<string> {
  yield csvText([['time', ...(hasParticipants ? ['participant'] : []), ...columns]]);
  for await (const { times, participants, values } of blocks) {
    const cells = (row: number): number[] =>
      Array.from(values.subarray(row * columns.length, (row + 1) * columns.length), (value) =>
        Number(value.toPrecision(6)),
      );
    yield csvText(
      Array.from(times, (time, row) => [time, ...(participants ? [participants[row]] : []), ...cells(row)]),
    );
  }
}

/** A writer for each file ending. */
export const FEATURE_FORMATS = {
  csv: (table: FeatureTable, path: string) => writeContent(path, csv(table)),
} as const;

export type FeatureFormat = keyof typeof FEATURE_FORMATS;
