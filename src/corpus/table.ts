import Papa from 'papaparse';
import { listed, quoted } from '../core/wording.js';
import { unguarded } from './csv.js';
import { errorAt } from './faults.js';
import { lineCounter, readText } from './text-file.js';

export interface TableLine {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface TableRow<Column extends string> {
  readonly line: number;
  /** Empty for a column that the table lacks. */
  readonly cells: Readonly<Record<Column, string>>;
  /** Why the cells cannot be trusted. */
  readonly fault?: string;
}

export interface Table<Column extends string> {
  /** The columns that were found, with their headings as written. */
  readonly headings: Readonly<Partial<Record<Column, string>>>;
  readonly rows: readonly TableRow<Column>[];
}

/** The headings under which each column may appear, the preferred one first. */
export type Headings<Column extends string> = Readonly<Record<Column, readonly string[]>>;

const DELIMITERS = [',', ';', '\t', '|'];
/** Titles and notes may take this many lines above the header. */
const HEADER_SEARCH_LINES = 50;

/** Reads named columns from CSV as spreadsheets save it: any delimiter and letter case, titles, empty rows. */
export function parseTable<Column extends string>(
  text: string,
  path: string,
  wanted: Headings<Column>,
  required: readonly NoInfer<Column>[],
): Table<Column> {
  const { delimiter, header, places } = findHeader(path, text, wanted, required);
  const columns = Object.keys(wanted) as Column[];
  const width = header.cells.findLastIndex(isFilled) + 1;
  const repeatsHeader = ({ cells }: TableLine): boolean => header.cells.every((cell, place) => cell === cells[place]);
  const rows = splitLines(path, text, delimiter)
    .filter((row) => row.line > header.line && !repeatsHeader(row) && !isComment(row))
    .map(({ line, cells }) => {
      const named = {} as Record<Column, string>;
      for (const column of columns) named[column] = unguarded(cells[places.get(column) ?? -1] ?? '');
      const overflows = cells.length > header.cells.length && cells.slice(width).some(isFilled);
      const fault = `has more cells than the header. Put quotes around any value that holds ${quoted(delimiter)}.`;
      return { line, cells: named, ...(overflows && { fault }) };
    });
  const headings = Object.fromEntries([...places].map(([column, place]) => [column, header.cells[place]]));
  return { headings: headings as Table<Column>['headings'], rows };
}

/** Reads CSV whose columns are known by their place. The delimiter is the one that gives the most cells. */
export function readCells(path: string): TableLine[] {
  const text = readText(path);
  const widths = DELIMITERS.map((delimiter) => {
    const lines = topLines(text, delimiter).map((row) => row.cells.length);
    // Decimal commas can outnumber the semicolons between them, so any other delimiter that splits most lines wins.
    return lines.filter((count) => count > 1).length * (delimiter === ',' ? 0.6 : 1);
  });
  return splitLines(path, text, DELIMITERS[widths.indexOf(Math.max(...widths))]!);
}

interface Header<Column> {
  readonly delimiter: string;
  readonly header: TableLine;
  readonly places: ReadonlyMap<Column, number>;
}

function findHeader<Column extends string>(
  path: string,
  text: string,
  wanted: Headings<Column>,
  required: readonly Column[],
): Header<Column> {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    topLines(text, delimiter).map((header) => {
      const places = placesOf(header.cells, wanted);
      return { delimiter, header, places, missing: required.filter((column) => !places.has(column)) };
    }),
  );
  const best = candidates.sort((a, b) => a.missing.length - b.missing.length || a.header.line - b.header.line)[0];
  if (!best) throw errorAt(path, undefined, 'is empty.');
  const { header, places, missing } = best;
  if (missing.length > 0) {
    const names = missing.map((column) => quoted(wanted[column][0]!)).join(', ');
    const found = listed(header.cells.map(quoted), 12);
    throw errorAt(path, header.line, `the header has no column ${names}. Its columns are ${found}.`);
  }
  const keys = header.cells.map(headingKey);
  const twice = [...places.values()].find((place) => keys.lastIndexOf(keys[place]!) !== place);
  if (twice !== undefined)
    throw errorAt(path, header.line, `two columns are named ${quoted(header.cells[twice]!)}. Rename or remove one.`);
  return best;
}

function placesOf<Column extends string>(cells: readonly string[], wanted: Headings<Column>): Map<Column, number> {
  const keys = cells.map(headingKey);
  const places = new Map<Column, number>();
  for (const column of Object.keys(wanted) as Column[]) {
    const place = wanted[column].map((name) => keys.indexOf(headingKey(name))).find((index) => index >= 0);
    if (place !== undefined) places.set(column, place);
  }
  return places;
}

/** "Start Time (s)" and "start_time" are one heading. */
function headingKey(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[ _([](s|secs?|seconds)[)\]]?\s*$/, '')
    .replace(/[^\p{L}\p{N}]/gu, '');
}

function topLines(text: string, delimiter: string): TableLine[] {
  return parseLines(text.slice(0, 2 ** 16), delimiter, HEADER_SEARCH_LINES).lines;
}

function splitLines(path: string, text: string, delimiter: string): TableLine[] {
  const { lines, unclosed } = parseLines(text, delimiter, 0);
  if (unclosed) throw errorAt(path, unclosed, 'a quotation mark is not closed. Inside a quoted value, write it twice.');
  return lines;
}

function parseLines(text: string, delimiter: string, preview: number): { lines: TableLine[]; unclosed?: number } {
  // Files that were joined from several have both kinds of line end; in the others, those inside cells must survive.
  const newline = text.includes('\n') ? '\n' : '\r';
  const source = /^[^\n]*\r\n/.test(text) ? text.replaceAll('\r\n', '\n') : text;
  const lineAt = lineCounter(source);
  const lines: TableLine[] = [];
  let unclosed: number | undefined;
  let offset = 0;
  Papa.parse<string[]>(source, {
    delimiter,
    newline,
    preview,
    step: ({ data, errors, meta }) => {
      const line = lineAt(offset);
      offset = meta.cursor;
      if (errors.length > 0) unclosed ??= line;
      if (data.some(isFilled)) lines.push({ line, cells: data });
    },
  });
  return { lines, unclosed };
}

function isFilled(cell: string): boolean {
  return cell.trim() !== '';
}

function isComment({ cells }: TableLine): boolean {
  return cells[0]!.startsWith('# ') && !cells.slice(1).some(isFilled);
}
