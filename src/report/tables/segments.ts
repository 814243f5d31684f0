import { argmax } from '../../core/collections.js';
import type { PairedTest, Score } from '../../evaluate/scores.js';
import type { SegmentResults } from '../../pipeline/results.js';
import {
  type Cell,
  confusionTable,
  featureName,
  intervalNote,
  NO_SCORE,
  named,
  percent,
  pivot,
  scoreCell,
  settingsText,
  type Table,
  type Tables,
} from './table.js';

type Result = SegmentResults['results'][number];

const SIGNIFICANT = 0.05;

export function classifierHeading({ classifier }: Result): string {
  return classifier.toUpperCase();
}

export function systemName(result: Result): string {
  return `${featureName(result.features)}, ${classifierHeading(result)}`;
}

/** The first paper's layout: a row for each set of features, and two columns for each classifier. */
function byClassifier(
  results: readonly Result[],
  names: readonly string[],
  cellsOf: (result: Result) => Cell[],
): Pick<Table, 'columns' | 'rows'> {
  const { columns, rows } = pivot(results, ({ features }) => featureName(features), classifierHeading);
  return {
    columns: [{ name: 'Features', words: true }, ...columns.flatMap((classifier) => named(names, classifier))],
    rows: rows.map(({ name, cells }) => [
      { text: name },
      ...cells.flatMap(([result]) => (result ? cellsOf(result) : names.map(() => ({ text: NO_SCORE })))),
    ]),
  };
}

function scoreTable(results: readonly Result[]): Table {
  const cell = (result: Result, name: 'uar' | 'war'): Cell => {
    const rivals = results.filter((other) => other !== result && other.classifier === result.classifier);
    const strong = rivals.length > 0 && rivals.every((other) => (other[name] ?? 0) <= (result[name] ?? 0));
    return { ...scoreCell(result[name], result.intervals[name]), strong };
  };
  const { segments, resampling } = results[0]!;
  return {
    title: 'Scores',
    caption: `Mean recall of the classes (UAR) and accuracy (WAR) on ${segments.toLocaleString('en')} segments, in percent. ${intervalNote(resampling)}`,
    ...byClassifier(results, ['UAR', 'WAR'], (result) => [cell(result, 'uar'), cell(result, 'war')]),
  };
}

function testCells({ difference, intervals, p }: PairedTest): Cell[] {
  // A difference that rounds to nothing has no sign.
  const signed = (score: Score): string =>
    `${score && score > 0 ? '+' : ''}${percent(score)}`.replace(/^[+-]0\.0$/, '0.0');
  const strong = p < SIGNIFICANT;
  return [
    { ...scoreCell(difference, intervals.difference, signed), strong },
    { text: p < 0.001 ? '<0.001' : p.toFixed(3), strong },
  ];
}

function pairedTable(tested: readonly Result[]): Table {
  return {
    title: 'Against Audio alone',
    caption: `Points of UAR gained on the same segments, with paired 95% intervals. p is from a two-sided permutation test over ${tested[0]!.resampling.unit}s, not corrected for the number of tests.`,
    ...byClassifier(tested, ['Gain', 'p'], ({ versusAudio }) => testCells(versusAudio!)),
  };
}

export function segmentTables({ results }: SegmentResults): Tables {
  const tested = results.filter(({ versusAudio }) => versusAudio);
  const best = argmax(results.map(({ uar }) => uar ?? 0));
  return {
    scores: [scoreTable(results), ...(tested.length > 0 ? [pairedTable(tested)] : [])],
    confusions: results.map((result, index) => ({
      ...confusionTable(systemName(result), result.classes, result.confusion),
      caption: `UAR ${percent(result.uar)}${result.settings ? `, ${settingsText(result.settings)}` : ''}. Rows are true classes, in percent.`,
      detail: index !== best,
    })),
  };
}
