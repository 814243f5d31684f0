import { sum } from '../../core/collections.js';
import type { Results } from '../../pipeline/results.js';
import { agreementTables } from './agreement.js';
import { detectionTables } from './detection.js';
import { segmentTables } from './segments.js';
import { sweepTables } from './sweep.js';
import { countCell, named, percent, type Table, type Tables } from './table.js';

const PARTS = { train: 'Train', dev: 'Development', test: 'Test' } as const;

export function tablesOf(results: Results): Tables {
  switch (results.kind) {
    case 'segments':
      return segmentTables(results);
    case 'detection':
      return detectionTables(results);
    case 'agreement':
      return agreementTables(results);
    case 'sweep':
      return sweepTables(results);
  }
}

/** Sentences on what was left out and on the share of frames with a face. */
export function dataFacts({ data }: Results): string[] {
  return [
    ...(data?.leftOut ?? []).map(({ reason, count }) => `Left out: ${count.toLocaleString('en')} (${reason}).`),
    ...(data?.faceShare === undefined ? [] : [`${percent(data.faceShare)}% of frames have a face.`]),
  ];
}

/** The table of class counts, if the results have any. */
export function countTables({ data }: Results): Table[] {
  const counts = data?.counts ?? [];
  const parts = (['train', 'dev', 'test'] as const).filter((part) => counts.some((row) => row[part] !== undefined));
  if (parts.length === 0) return [];
  const totals = parts.map((part) => ({ ...countCell(sum(counts.map((row) => row[part] ?? 0))), strong: true }));
  return [
    {
      title: 'Class counts',
      caption: 'Labelled segments in each part.',
      columns: [{ name: 'Class', words: true }, ...named(parts.map((part) => PARTS[part]))],
      rows: [
        ...counts.map((row) => [{ text: row.label }, ...parts.map((part) => countCell(row[part]))]),
        [{ text: 'All', strong: true }, ...totals],
      ],
    },
  ];
}
