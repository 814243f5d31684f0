import { groupBy } from '../../core/collections.js';
import { errorAt } from '../faults.js';
import { HEADINGS, parseRows } from '../rows.js';
import { parseTable } from '../table.js';
import type { AnnotationFile } from './tier.js';

/** Reads the table of one recording (start, end, label, and perhaps speaker) into a tier for each speaker. */
export function parseCsv(text: string, file: string): AnnotationFile {
  const table = parseTable(text, file, HEADINGS, ['start', 'end', 'label']);
  const { rows, faults } = parseRows(
    file,
    table.rows.map((row) => ({ ...row, cells: { ...row.cells, file } })),
  );
  if (faults[0]) throw errorAt(file, faults[0].line, faults[0].message);
  const tiers = [...groupBy(rows, (row) => row.speaker || row.participant)].map(([speaker, own]) => ({
    name: speaker ?? '',
    speaker,
    annotations: own.filter(({ label }) => label).map(({ start, end, label, line }) => ({ start, end, label, line })),
  }));
  return { tiers };
}
