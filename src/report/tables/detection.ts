import { distinct } from '../../core/collections.js';
import { MIN_OVERLAP } from '../../evaluate/events.js';
import type { EventScores, FrameScores } from '../../evaluate/scores.js';
import type { DetectionResults } from '../../pipeline/results.js';
import {
  type Cell,
  type Column,
  countCell,
  intervalNote,
  NO_SCORE,
  named,
  percent,
  pivot,
  scoreCells,
  settingsText,
  type Table,
  type Tables,
} from './table.js';

type Result = DetectionResults['results'][number];

/** Longer tables are left out of the terminal. */
const TERMINAL_ROWS = 20;

export const EVENT_COLUMNS: readonly Column[] = [
  ...named(['Precision', 'Recall', 'F1']),
  ...named(['Labelled', 'Found', 'Matched'], 'Events'),
];
export const MATCHING_RULE = `Events of a class match one to one when their overlap is at least ${100 * MIN_OVERLAP}% of their union.`;

export function eventCells(events: EventScores): Cell[] {
  const counts = [events.reference, events.detected, events.matched];
  return [...scoreCells(events, 'precision', 'recall', 'f1'), ...counts.map(countCell)];
}

export function resultName({ row, column, smoothed }: Result): string {
  return [row, column, smoothed && 'smoothed'].filter(Boolean).join(', ');
}

/** The second paper's layout: plain and smoothed scores share a cell. */
function paperTable({ results, rowHeading }: DetectionResults, score: 'uaauc' | 'f1', title: string): Table {
  const { columns, rows } = pivot(
    results,
    ({ row }) => row,
    ({ column }) => column ?? title,
  );
  const cell = (own: readonly Result[]): Cell => ({
    text:
      own
        .toSorted((a, b) => Number(a.smoothed ?? false) - Number(b.smoothed ?? false))
        .map((result) => percent(result[score]))
        .join(' / ') || NO_SCORE,
    strong: own.some(({ chosen }) => chosen),
  });
  const paired = rows.some(({ cells }) => cells.some((own) => own.length > 1));
  const winner = results.find(({ chosen }) => chosen);
  return {
    title,
    caption: `Mean over the classes, in percent${paired ? ', plain / smoothed' : ''}.${winner ? ` Chosen: ${resultName(winner)}.` : ''}`,
    columns: [{ name: rowHeading, words: true }, ...named(columns)],
    rows: rows.map(({ name, cells }) => [{ text: name }, ...cells.map(cell)]),
  };
}

function summaryTable({ results, rowHeading }: DetectionResults, audible: boolean): Table {
  const resamplings = distinct(results.map(({ resampling }) => intervalNote(resampling)));
  const units = distinct(results.map(({ resampling }) => `${resampling.unit}s`)).join(' or ');
  const settings = results.some((result) => result.settings);
  return {
    title: 'Scores',
    caption: `Means over the classes, in percent. UAAUC is the area under the frames' ROC curve. ${resamplings.length > 1 ? `95% bootstrap intervals over ${units}.` : resamplings[0]}`,
    columns: [
      { name: rowHeading, words: true },
      ...named(['UAAUC', ...(audible ? ['UAAUC, audible'] : []), 'Event F1', 'Minutes']),
      ...(settings ? [{ name: 'Settings', words: true }] : []),
    ],
    rows: results.map((result) => [
      { text: resultName(result), strong: result.chosen },
      ...scoreCells(result, 'uaauc', ...(audible ? (['audibleUaauc'] as const) : []), 'f1'),
      { text: (result.seconds / 60).toFixed(1) },
      ...(settings ? [{ text: settingsText(result.settings) }] : []),
    ]),
  };
}

/** A row for each class of each result. */
function byClass(
  { results, rowHeading }: DetectionResults,
  columns: readonly Column[],
  cellsOf: (scores: Result['classes'][number]) => Cell[],
): Pick<Table, 'columns' | 'rows'> {
  const several = results.length > 1;
  return {
    columns: [...(several ? [{ name: rowHeading, words: true }] : []), { name: 'Class', words: true }, ...columns],
    rows: results.flatMap((result) =>
      result.classes.map((scores, index) => [
        ...(several ? [{ text: index === 0 ? resultName(result) : '' }] : []),
        { text: scores.label },
        ...cellsOf(scores),
      ]),
    ),
  };
}

function frameTable(detection: DetectionResults, audible: boolean): Table {
  const names = ['AUC', 'AP', 'Frames'];
  const cells = (frames: FrameScores | null): Cell[] =>
    frames
      ? [...scoreCells(frames, 'auc', 'averagePrecision'), countCell(frames.positives)]
      : names.map(() => ({ text: NO_SCORE }));
  return {
    title: 'Frames, by class',
    caption: `Each class against the rest, in percent. AP is average precision.${audible ? " Audible frames lie within 30 dB of their recording's 95th-percentile level." : ''}`,
    ...byClass(detection, audible ? [...named(names, 'All'), ...named(names, 'Audible')] : named(names), (scores) => [
      ...cells(scores.frames),
      ...(audible ? cells(scores.audible) : []),
    ]),
  };
}

export function detectionTables(detection: DetectionResults): Tables {
  const { results } = detection;
  const audible = results.some(({ audibleUaauc }) => audibleUaauc !== null);
  const gridded = distinct(results.map(({ row }) => row)).length < results.length;
  const tables = [
    ...(gridded ? [paperTable(detection, 'uaauc', 'UAAUC'), paperTable(detection, 'f1', 'Event F1')] : []),
    summaryTable(detection, audible),
    frameTable(detection, audible),
    {
      title: 'Events, by class',
      caption: `In percent. ${MATCHING_RULE}`,
      ...byClass(detection, EVENT_COLUMNS, ({ events }) => eventCells(events)),
    },
  ];
  return {
    scores: tables.map((table, index) => ({ ...table, detail: index > 0 && table.rows.length > TERMINAL_ROWS })),
    confusions: [],
  };
}
