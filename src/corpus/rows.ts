import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Interval, Seconds } from '../core/interval.js';
import { quoted } from '../core/wording.js';
import { MAX_TIME, type Row, type Split } from './corpus.js';
import type { Fault } from './faults.js';
import type { Headings, TableRow } from './table.js';
import { ambiguousAmong, parseTime } from './time.js';

/** A column of a corpus. */
export type Column = Exclude<keyof Row, 'line'>;

/** The manifest's columns in their order, with the other headings that people give them. */
export const HEADINGS: Headings<Column> = {
  file: ['file', 'file name', 'file path', 'path', 'audio', 'recording'],
  start: ['start', 'start time', 'begin', 'begin time', 'onset'],
  end: ['end', 'end time', 'stop', 'offset'],
  label: ['label', 'class', 'annotation'],
  speaker: ['speaker', 'speaker id', 'subject'],
  split: ['split', 'partition', 'subset'],
  conversation: ['conversation', 'conversation id'],
  language: ['language'],
  gender: ['gender', 'sex'],
  channel: ['channel'],
  video: ['video'],
  participant: ['participant', 'face'],
};

export const COLUMNS = Object.keys(HEADINGS) as Column[];

const SPLIT_NAMES: readonly (readonly [RegExp, Split])[] = [
  [/^train(ing)?$/i, 'train'],
  [/^(dev(el|elopment)?|val(id|idation)?)$/i, 'dev'],
  [/^(test(ing)?|eval(uation)?)$/i, 'test'],
];
const CHANNEL_NAMES = new Map(Object.entries({ left: 0, right: 1, l: 0, r: 1, a: 0, b: 1 }));

/** Whether a cell has a value. R, pandas and spreadsheets have words for an empty one. */
export function isGiven(cell: string): boolean {
  return !/^(|NA|NaN|nan|<NA>|#N\/A|N\/A|NULL)$/.test(cell.trim());
}

export function splitNamed(name: string): Split | undefined {
  return SPLIT_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

/** A channel's number from "0", "1", … or "left" and "right". */
function channelNamed(name: string): number | undefined {
  return /^\d{1,3}([.,]0+)?$/.test(name) ? Number.parseInt(name, 10) : CHANNEL_NAMES.get(name.toLowerCase());
}

/** Why a span cannot be a label, if it cannot. */
export function spanFault({ start, end }: Interval): string | undefined {
  if (start < 0) return `the span starts before 0, at ${start}.`;
  if (end < start) return `the span is reversed: it starts at ${start} and ends at ${end}.`;
  if (end === start) return `the span is empty: it starts and ends at ${start}.`;
  if (end > MAX_TIME) return `the span ends at ${end}, past the limit of ${MAX_TIME / 3600} hours. Times are seconds.`;
  return undefined;
}

/** Turns the cells of the table at `path` into rows. A row with a fault is left out. */
export function parseRows(
  path: string,
  table: readonly TableRow<Column>[],
  toSeconds = (span: Interval): Interval => span,
): { rows: Row[]; faults: Fault[] } {
  const isAmbiguous = ambiguousAmong(table.flatMap(({ cells }) => [cells.start, cells.end]));
  const locate = pathResolver(path);
  const rows: Row[] = [];
  const faults: Fault[] = [];
  for (const { line, cells, fault } of table) {
    const messages = fault ? [fault] : [];
    const row = fault
      ? undefined
      : parseRow(cells, { locate, isAmbiguous, toSeconds, complain: (text) => messages.push(text) });
    if (row && messages.length === 0) rows.push({ ...row, line });
    for (const message of messages) faults.push({ severity: 'error', file: path, line, message });
  }
  return { rows, faults };
}

interface Context {
  readonly locate: (cell: string) => string;
  readonly isAmbiguous: (time: string) => boolean;
  readonly toSeconds: (span: Interval) => Interval;
  readonly complain: (message: string) => void;
}

function parseRow(cells: Readonly<Record<Column, string>>, context: Context): Omit<Row, 'line'> {
  const text = (column: Column): string | undefined =>
    isGiven(cells[column]) ? cells[column].trim().normalize() : undefined;
  const parsed = <Value>(column: Column, parse: (cell: string) => Value, advice: string): Value | undefined => {
    const cell = text(column);
    const value = cell === undefined ? undefined : parse(cell);
    if (cell !== undefined && value === undefined) context.complain(`${column} is ${quoted(cell)}. ${advice}`);
    return value;
  };
  const time = (column: 'start' | 'end'): Seconds | undefined => {
    if (!text(column)) context.complain(`${column} is empty. Give it in seconds.`);
    if (context.isAmbiguous(cells[column]))
      context.complain(
        `${column} is ${quoted(cells[column])}, with another decimal mark than the other times. Use one.`,
      );
    return parsed(column, parseTime, 'Write seconds, such as 83.5, or m:ss.s.');
  };

  if (!text('file')) context.complain('file is empty. Name the recording on every row.');
  const label = text('label') ?? '';
  const [start, end] = label || text('start') || text('end') ? [time('start'), time('end')] : [];
  const span = start === undefined || end === undefined ? undefined : context.toSeconds({ start, end });
  const fault = span && spanFault(span);
  if (fault && (label || start !== end)) context.complain(fault);
  return {
    file: context.locate(cells.file),
    start: span?.start ?? 0,
    end: span?.end ?? 0,
    label,
    speaker: text('speaker') ?? '',
    split: parsed('split', splitNamed, 'Write train, dev or test.'),
    conversation: text('conversation'),
    language: text('language'),
    gender: text('gender'),
    channel: parsed('channel', channelNamed, 'Write a number from 0, or left or right.'),
    video: text('video') && context.locate(cells.video),
    participant: text('participant'),
  };
}

/** Paths are relative to the table. Backslashes separate folders and outer spaces are dropped, unless a file really has that name. */
export function pathResolver(table: string): (cell: string) => string {
  const folder = dirname(table);
  const known = new Map<string, string>();
  return (cell) => {
    let path = known.get(cell);
    if (path === undefined) {
      const tidy = cell.trim().replaceAll('\\', '/');
      path = resolve(folder, tidy !== cell && existsSync(resolve(folder, cell)) ? cell : tidy);
      known.set(cell, path);
    }
    return path;
  };
}
