import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { distinct, groupBy } from '../../core/collections.js';
import type { Interval } from '../../core/interval.js';
import { quoted } from '../../core/wording.js';
import { isRecordingFile } from '../../media/endings.js';
import type { Row } from '../corpus.js';
import { type Column, HEADINGS, parseRows, pathResolver } from '../rows.js';
import { type Headings, parseTable, type TableRow } from '../table.js';
import { readText } from '../text-file.js';
import { roundTime } from '../time.js';
import type { Draft } from './drafts.js';
import { soundAndPicture, stemOf } from './files.js';
import { type Source, soleFile } from './source.js';

export const TABLE_ENDING = /\.(csv|tsv)$/i;

/** Reads a table with named columns. A row without times covers its whole file. */
export async function readLabelTable(source: Source): Promise<Draft[]> {
  const path = soleFile(source, TABLE_ENDING, 'table');
  const { drafts, absent } = await tableDrafts(source, path, {});
  for (const { name, line } of absent)
    source.faults.push({
      severity: 'error',
      file: path,
      line,
      message: `found no media for ${quoted(name)}, or several. Correct the path, or give --media.`,
    });
  return drafts;
}

/** The table's drafts, and the first mention of each file that was not found. `known` adds to the usual headings. */
export async function tableDrafts(
  source: Source,
  path: string,
  known: Partial<Headings<Column>>,
): Promise<{ drafts: Draft[]; absent: { name: string; line: number }[] }> {
  const named = Object.entries(source.columns).map(([column, heading]) => [column, [heading]]);
  const wanted: Headings<Column | 'duration'> = {
    ...HEADINGS,
    duration: ['duration'],
    ...known,
    ...Object.fromEntries(named),
  };
  const required = distinct(['file', 'label', ...Object.keys(source.columns)]) as Column[];
  const table = parseTable(readText(path), path, wanted, required);
  const timed = table.headings.start !== undefined || table.headings.end !== undefined;
  const endIsLength = timed && table.headings.end === undefined;

  const absent: { name: string; line: number }[] = [];
  const located = [...groupBy(table.rows, ({ cells }) => cells.file)].flatMap(([name, rows]) => {
    const media = findMedia(source, name, path);
    if (!media) absent.push({ name, line: rows[0]!.line });
    return media
      ? rows.map((row) => ({
          ...row,
          cells: {
            ...row.cells,
            file: media.file,
            video: row.cells.video || (media.video ?? ''),
            end: endIsLength ? row.cells.duration : row.cells.end,
          },
        }))
      : [];
  });

  const scale = timed && source.timeUnit === 'ms' ? 1000 : 1;
  const toSeconds = ({ start, end }: Interval): Interval => ({
    start: roundTime(start / scale),
    end: roundTime((endIsLength ? start + end : end) / scale),
  });
  const { rows, faults } = parseRows(path, timed ? located : await coveringFiles(source, located), toSeconds);
  for (const fault of faults) source.faults.push(fault);
  return { drafts: draftsOf(rows, path), absent };
}

/** The path as it stands; failing that, media of that name with any ending, in any folder. */
function findMedia({ index }: Source, name: string, table: string): { file: string; video?: string } | undefined {
  if (name.trim() === '') return undefined;
  const path = pathResolver(table)(name);
  if (existsSync(path) && !existsSync(`${path}/`)) return { file: path };
  const found = index.mediaNear(isRecordingFile(path) ? stemOf(path) : basename(path), path) ?? [];
  const exact = found.find((file) => basename(file) === basename(path));
  return exact ? { file: exact } : found.length > 0 ? soundAndPicture(found) : undefined;
}

async function coveringFiles({ examine }: Source, rows: readonly TableRow<Column>[]): Promise<TableRow<Column>[]> {
  const facts = await examine(distinct(rows.map(({ cells }) => cells.file)));
  return rows.map((row) => {
    const known = facts.get(row.cells.file)!;
    if (typeof known === 'string') return { ...row, fault: known };
    return { ...row, cells: { ...row.cells, start: '0', end: String(known.duration ?? 0) } };
  });
}

function draftsOf(rows: readonly Row[], source: string): Draft[] {
  return rows.map(({ start, end, label, line, ...stream }) => ({
    stream,
    source,
    annotations: label ? [{ start, end, label, line }] : [],
  }));
}
