import { csvText } from '../../corpus/csv.js';
import { decimalLines } from '../../kernels/decimal.js';
import { writeContent } from '../../pipeline/batch/staging.js';
import type { FeatureTable } from '../../pipeline/extraction/table.js';

async function* csv({ columns, hasParticipants, blocks }: FeatureTable): AsyncGenerator<string | Uint8Array> {
  yield csvText([['time', ...(hasParticipants ? ['participant'] : []), ...columns]]);
  for await (const { times, participants, values } of blocks) {
    // Participants are the tracker's own ids, which need no quoting.
    yield decimalLines(times, values, participants);
  }
}

/** A writer for each file ending. */
export const FEATURE_FORMATS = {
  csv: (table: FeatureTable, path: string) => writeContent(path, csv(table)),
} as const;

export type FeatureFormat = keyof typeof FEATURE_FORMATS;
