import { printable } from '../core/wording.js';
import type { Results } from '../pipeline/results.js';
import { countTables, tablesOf } from './tables/results.js';
import { type Cell, columnGroups, type Table } from './tables/table.js';

const SPELT: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '–': '--',
  '→': '$\\rightarrow$',
  // At the start of a row, these would be read as arguments of the line break before them.
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '(': '{(}',
};

/** Rows that fit on a page. A float cannot break, so a longer table continues in another. */
const PAGE_ROWS = 30;
/** Wider tables are scaled down to the line. */
const ROOMY_COLUMNS = 5;

function escaped(text: string): string {
  return printable(text).replace(/[\\~^<>|–→[\]*(&%$#_{}]/g, (character) => SPELT[character] ?? `\\${character}`);
}

function cellText({ text, interval, strong }: Cell): string {
  const value = escaped(text).replace(/^-(?=\d)/, '$-$');
  return (strong ? `\\textbf{${value}}` : value) + (interval ? `$_{${interval[0]}}^{${interval[1]}}$` : '');
}

function tabular({ columns, rows }: Table): string[] {
  const groups = columnGroups(columns);
  const line = (cells: readonly string[]): string => `${cells.join(' & ')} \\\\`;
  const headings = [
    line(groups.map(({ name, span }) => `\\multicolumn{${span}}{c}{${escaped(name)}}`)),
    groups.map(({ name, first, span }) => name && `\\cmidrule(lr){${first + 1}-${first + span}}`).join(''),
  ];
  return [
    `\\begin{tabular}{${columns.map(({ words }) => (words ? 'l' : 'r')).join('')}}`,
    '\\toprule',
    ...(groups.length > 0 ? headings : []),
    line(columns.map(({ name }) => escaped(name))),
    '\\midrule',
    ...rows.map((row) => line(row.map(cellText))),
    '\\bottomrule',
    '\\end{tabular}%',
  ];
}

function floats(table: Table, notes: readonly string[]): string[] {
  const { title, caption, columns, rows } = table;
  const bounded = rows.some((row) => row.some(({ interval }) => interval));
  const sentences = [
    `${title}.`,
    caption,
    ...(bounded ? ['Subscripts and superscripts are the bounds.'] : []),
    ...notes,
  ];
  const body = tabular({ ...table, rows: rows.slice(0, PAGE_ROWS) });
  const scaled = ['\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%', ...body, '}'];
  const float = [
    '\\begin{table}[htbp]',
    '\\centering\\small\\renewcommand{\\arraystretch}{1.25}',
    `\\caption{${escaped(sentences.join(' '))}}\\smallskip`,
    ...(columns.length > ROOMY_COLUMNS ? scaled : body),
    '\\end{table}',
  ].join('\n');
  return rows.length > PAGE_ROWS ? [float, ...floats({ ...table, rows: rows.slice(PAGE_ROWS) }, [])] : [float];
}

/** All tables, to be `\input` or copied into a paper. The notes go in the first caption, where they stay with it. */
export function latexReport(results: Results): string {
  const { scores, confusions } = tablesOf(results);
  const head = [results.title, results.run.command, 'Needs \\usepackage{booktabs,graphicx}.'];
  const tables = [...scores, ...countTables(results), ...confusions].flatMap((table, index) =>
    floats(table, index === 0 ? results.notes : []),
  );
  return `${[head.map((line) => `% ${printable(line)}`).join('\n'), ...tables].join('\n\n')}\n`;
}
