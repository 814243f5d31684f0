import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { writeWithoutReplacing } from '../core/atomic-files.js';
import { distinct, groupBy } from '../core/collections.js';
import { GARBAGE, IGNORE } from '../core/events.js';
import { counted, quoted } from '../core/wording.js';
import { type Corpus, corpusOf, type Row } from './corpus.js';
import { type Cell, csvText } from './csv.js';
import { describeFault, errorAt, type Fault } from './faults.js';
import { COLUMNS, type Column, HEADINGS, isGiven, parseRows, pathResolver } from './rows.js';
import { parseTable } from './table.js';
import { readText } from './text-file.js';
import { roundTime } from './time.js';

const REQUIRED: readonly Column[] = ['file', 'start', 'end', 'label'];
const ALWAYS_WRITTEN: readonly Column[] = [...REQUIRED, 'speaker'];
/** Labels that mean something to the product or to its bundled model, in any letter case. */
const KNOWN_LABELS = [GARBAGE, IGNORE, 'laughter', 'filler', 'consent'];

/** Reads a manifest, or a folder's `labels.csv`, and stops at a fault. It does not open the media. */
export function readCorpus(path: string, required?: readonly Column[]): Corpus {
  const { corpus, faults } = inspectCorpus(path, required);
  const [first, ...others] = faults.filter((fault) => fault.severity === 'error');
  if (!first) return corpus;
  const rest = others.length > 0 ? ` \`vocalburst corpus check\` lists ${counted(others.length, 'more fault')}.` : '';
  throw errorAt(first.file, first.line, first.message + rest);
}

export interface Inspection {
  /** The rows that can be read. */
  readonly corpus: Corpus;
  readonly faults: readonly Fault[];
  /** Each media file with the first line that names it, whether or not that line can be read. */
  readonly mentions: ReadonlyMap<string, number>;
}

/** Reads a manifest past its faults. */
export function inspectCorpus(path: string, required: readonly Column[] = REQUIRED): Inspection {
  const file = existsSync(path) && statSync(path).isDirectory() ? join(path, 'labels.csv') : path;
  if (file !== path && !existsSync(file))
    throw errorAt(path, undefined, 'has no labels.csv. `vocalburst corpus import` makes one from annotation files.');
  const table = parseTable(readText(file), file, HEADINGS, required);
  if (table.rows.length === 0) throw errorAt(file, undefined, 'has a header but no rows.');
  const { rows: parsed, faults } = parseRows(file, table.rows);
  const warnings: Fault[] = [];
  const warn = (line: number, message: string): void => {
    warnings.push({ severity: 'warning', file, line, message });
  };
  const rows = withoutRepeats(withOneSpelling(parsed, warn), warn);
  const locate = pathResolver(file);
  const mentions = new Map<string, number>();
  for (const { line, cells, fault } of table.rows)
    for (const cell of [cells.file, cells.video])
      if (!fault && isGiven(cell) && !mentions.has(locate(cell))) mentions.set(locate(cell), line);
  return {
    mentions,
    corpus: corpusOf(file, rows, warnings.map(describeFault)),
    faults: [...faults, ...missingSplits(file, rows), ...warnings].sort((a, b) => a.line! - b.line!),
  };
}

type Warn = (line: number, message: string) => void;

/** "Anna" and "anna" as two speakers would leak between parts, and "Two" beside "two" would be a class of its own. */
function withOneSpelling(rows: readonly Row[], warn: Warn): Row[] {
  const unified = rows.map((row) => ({ ...row }));
  for (const column of ['label', 'speaker', 'conversation', 'language', 'gender'] as const) {
    for (const [key, group] of groupBy(unified, (row) => row[column]?.toLowerCase())) {
      if (!key) continue;
      const spellings = [...groupBy(group, (row) => row[column]!)].sort(([, a], [, b]) => b.length - a.length);
      const usual = column === 'label' && KNOWN_LABELS.includes(key) ? key : spellings[0]![0];
      for (const [spelling, [first]] of spellings)
        if (spelling !== usual) warn(first!.line, `${column} ${quoted(spelling)} is read as ${quoted(usual)}.`);
      for (const row of group) row[column] = usual;
    }
  }
  return unified;
}

/** A row that is pasted twice would count twice in every score. */
function withoutRepeats(rows: readonly Row[], warn: Warn): Row[] {
  const groups = [...groupBy(rows, (row) => JSON.stringify({ ...row, line: 0 })).values()];
  const repeated = groups.find((group) => group.length > 1);
  if (repeated) {
    const count = counted(rows.length - groups.length, 'repeated row');
    warn(repeated[1]!.line, `repeats line ${repeated[0]!.line}. Left out: ${count}.`);
  }
  return groups.map((group) => group[0]!);
}

function missingSplits(file: string, rows: readonly Row[]): Fault[] {
  if (!rows.some((row) => row.split)) return [];
  const message = 'split is empty, but other rows have one. Write train, dev or test on every row, or on none.';
  return rows.filter((row) => !row.split).map(({ line }) => ({ severity: 'error', file, line, message }));
}

/** A manifest that is to lie in `folder`. It has only those optional columns that some row fills. */
export function manifestText(rows: readonly Omit<Row, 'line'>[], folder: string): string {
  const used = COLUMNS.filter((column) => rows.some((row) => row[column] !== undefined));
  const columns = distinct([...ALWAYS_WRITTEN, ...used]);
  const files = distinct(rows.flatMap((row) => (row.video ? [row.file, row.video] : [row.file])));
  const paths = new Map(files.map((file) => [file, relative(folder, file).replaceAll(sep, '/')]));
  const cell = (row: Omit<Row, 'line'>, column: Column): Cell => {
    if (column === 'file' || column === 'video') return paths.get(row[column] ?? '');
    if (column === 'start' || column === 'end') return row.end > 0 ? roundTime(row[column]) : undefined;
    return row[column];
  };
  return csvText([columns, ...rows.map((row) => columns.map((column) => cell(row, column)))]);
}

/** Writes a manifest to `out`, if that is given, and returns its text. */
export async function saveManifest(rows: readonly Row[], out: string | undefined): Promise<string> {
  const text = manifestText(rows, dirname(out ?? '.'));
  if (out !== undefined) await writeWithoutReplacing(out, text);
  return text;
}
