import stringWidth from 'string-width';
import { sum } from '../core/collections.js';
import { printable } from '../core/wording.js';
import type { Results } from '../pipeline/results.js';
import { dataFacts, tablesOf } from './tables/results.js';
import { type Cell, columnGroups, type Table } from './tables/table.js';

const GAP = '  ';

/** Pads each column's texts to the width that they take on a terminal: words on the left, numbers on the right. */
export function aligned(columns: readonly (readonly string[])[], isWords: (column: number) => boolean): string[][] {
  return columns.map((texts, column) => {
    const width = Math.max(...texts.map((text) => stringWidth(text)));
    return texts.map((text) => {
      const spaces = ' '.repeat(width - stringWidth(text));
      return isWords(column) ? text + spaces : spaces + text;
    });
  });
}

/** One column's heading and cells, with the scores in line with each other and the intervals after them. */
function columnTexts(heading: string, cells: readonly Cell[]): string[] {
  const intervals = cells.map(({ interval }) => (interval ? ` [${interval.join(', ')}]` : ''));
  const width = Math.max(0, ...intervals.map(({ length }) => length));
  const scores = cells.map(({ text }, row) => printable(text) + intervals[row]!.padEnd(width));
  const widest = Math.max(0, ...scores.map(({ length }) => length));
  return [printable(heading).padEnd(width > 0 ? widest : 0), ...scores];
}

/** Breaks prose at spaces into lines that an 80-column terminal holds. */
function wrap(text: string): string {
  return printable(text)
    .replace(/(.{1,80})(?: |$)/g, '$1\n')
    .trimEnd();
}

function tableText({ title, caption, columns, rows }: Table): string {
  const texts = columns.map(({ name }, column) =>
    columnTexts(
      name,
      rows.map((row) => row[column]!),
    ),
  );
  const padded = aligned(texts, (column) => columns[column]!.words === true);
  const widths = padded.map(([heading]) => stringWidth(heading!));
  const line = (row: number): string => padded.map((column) => column[row]).join(GAP);
  const groups = columnGroups(columns).map(({ name, first, span }) => {
    const width = sum(widths.slice(first, first + span)) + GAP.length * (span - 1);
    const label = name && `${printable(name)} `;
    return label + (name ? '─' : ' ').repeat(Math.max(0, width - stringWidth(label)));
  });
  return [
    printable(title),
    ...(groups.length > 0 ? [groups.join(GAP)] : []),
    line(0),
    widths.map((width) => '─'.repeat(width)).join(GAP),
    ...rows.map((_, row) => line(row + 1)),
    wrap(caption),
  ]
    .map((text) => text.trimEnd())
    .join('\n');
}

/** The main tables and the notes, as plain text that ends with a line end. */
export function terminalReport(results: Results): string {
  const { scores, confusions } = tablesOf(results);
  const tables = [...scores, ...confusions].filter(({ detail }) => !detail).map(tableText);
  const remarks = [...dataFacts(results), ...results.notes.map((note) => `Note: ${note}`)].map(wrap).join('\n');
  return `${[printable(results.title), ...tables, remarks].filter(Boolean).join('\n\n')}\n`;
}
