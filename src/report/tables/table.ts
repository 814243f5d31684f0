// A table as content alone. The terminal, LaTeX and HTML each lay out the same tables.
import { groupBy, sum } from '../../core/collections.js';
import { type Bounds, type Resampling, ratio, type Score } from '../../evaluate/scores.js';

export interface Cell {
  readonly text: string;
  readonly interval?: readonly [low: string, high: string];
  /** The best or the chosen one. */
  readonly strong?: boolean;
  /** From 0 to 1, in a confusion matrix. */
  readonly shade?: number;
}

export interface Column {
  readonly name: string;
  /** A heading over several neighbouring columns. */
  readonly group?: string;
  /** It holds words, not numbers. */
  readonly words?: boolean;
}

export interface Table {
  readonly title: string;
  readonly caption: string;
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
  /** Left out of the terminal, and shown after the plots on a page. */
  readonly detail?: boolean;
}

export interface Tables {
  readonly scores: readonly Table[];
  readonly confusions: readonly Table[];
}

/** Stands for a score that is undefined. */
export const NO_SCORE = '–';

export function percent(score: Score): string {
  return score === null ? NO_SCORE : (100 * score).toFixed(1);
}

export function countCell(count: number | undefined): Cell {
  return { text: count?.toLocaleString('en') ?? NO_SCORE };
}

export function scoreCell(score: Score, bounds: Bounds, format: (score: Score) => string = percent): Cell {
  return { text: format(score), ...(bounds && { interval: [format(bounds[0]), format(bounds[1])] }) };
}

/** The cells of some of an object's scores, each with its interval. */
export function scoreCells<Name extends string>(
  scores: Record<NoInfer<Name>, Score> & { intervals: Record<NoInfer<Name>, Bounds> },
  ...names: readonly Name[]
): Cell[] {
  return names.map((name) => scoreCell(scores[name], scores.intervals[name]));
}

export function named(names: readonly string[], group?: string): Column[] {
  return names.map((name) => ({ name, group }));
}

/** The runs of columns under one heading; none if no column has one. */
export function columnGroups(columns: readonly Column[]): { name: string; first: number; span: number }[] {
  if (columns.every(({ group }) => group === undefined)) return [];
  const starts = [...columns.keys()].filter((i) => i === 0 || columns[i]!.group !== columns[i - 1]!.group);
  return starts.map((first, i) => ({
    name: columns[first]!.group ?? '',
    first,
    span: (starts[i + 1] ?? columns.length) - first,
  }));
}

/** Items in a grid, with rows and columns in order of first appearance. */
export function pivot<Item>(
  items: readonly Item[],
  rowOf: (item: Item) => string,
  columnOf: (item: Item) => string,
): { columns: string[]; rows: { name: string; cells: Item[][] }[] } {
  const columns = [...groupBy(items, columnOf).keys()];
  const rows = [...groupBy(items, rowOf)].map(([name, own]) => ({
    name,
    cells: columns.map((column) => own.filter((item) => columnOf(item) === column)),
  }));
  return { columns, rows };
}

/** Rows in percent, beside each row's count. */
export function confusionTable(
  title: string,
  labels: readonly string[],
  counts: readonly number[][],
): Omit<Table, 'caption'> {
  const rows = counts.map((row, label) => {
    const total = sum(row);
    const shares = row.map((count) => ratio(count, total));
    return [
      { text: labels[label]! },
      ...shares.map((share) => ({ text: percent(share), shade: share ?? 0 })),
      countCell(total),
    ];
  });
  return { title, columns: [{ name: '', words: true }, ...named([...labels, 'n'])], rows };
}

export function intervalNote({ unit, count }: Resampling): string {
  return count > 1
    ? `95% bootstrap intervals over ${count.toLocaleString('en')} ${unit}s.`
    : `One ${unit} gives no intervals.`;
}

/** `audio+shape` as the papers write it: Audio+Shape. */
export function featureName(features: string): string {
  return features.replace(/(?<=^|\+)[a-z]/g, (initial) => initial.toUpperCase());
}

export function settingsText(settings: Readonly<Record<string, string | number>> = {}): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ');
}
