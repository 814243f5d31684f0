import { writeContent } from '../../core/atomic-files.js';
import { csvText } from '../../corpus/csv.js';
import { decimalLines } from '../../kernels/decimal.js';
import type { FeatureTable } from '../../pipeline/extraction/table.js';
import { writeNpy } from './npy.js';

/** A header, then lines of values between commas. `nobody` stands where no participant is in view. */
async function* lines(header: string, { blocks }: FeatureTable, nobody: string): AsyncGenerator<string | Uint8Array> {
  yield header;
  for await (const { times, participants, values } of blocks) {
    // Participants are the tracker's own ids, which need no quoting.
    yield decimalLines(
      times,
      values,
      participants?.map((id) => id || nobody),
    );
  }
}

function csvHeader({ columns, participants }: FeatureTable): string {
  return csvText([['time', ...(participants ? ['participant'] : []), ...columns]]);
}

/** The participant is a nominal attribute, as SciPy and most of Weka's classifiers refuse strings. */
function arffHeader({ columns, participants }: FeatureTable): string {
  const attributes = [
    'time numeric',
    ...(participants ? [`participant {${participants.join(',') || 'none'}}`] : []),
    ...columns.map((name) => `${name} numeric`),
  ];
  return `@relation vocalburst\n\n${attributes.map((attribute) => `@attribute ${attribute}\n`).join('')}\n@data\n`;
}

/** A writer for each file ending. All stream, at flat memory. */
export const FEATURE_FORMATS = {
  csv: (table: FeatureTable, path: string) => writeContent(path, lines(csvHeader(table), table, '')),
  npy: writeNpy,
  parquet: async (table: FeatureTable, path: string) => (await import('./parquet.js')).writeParquet(table, path),
  arff: (table: FeatureTable, path: string) => writeContent(path, lines(arffHeader(table), table, '?')),
} as const;

/** A kind of file that `extract` writes. */
export type FeatureFormat = keyof typeof FEATURE_FORMATS;
