import type { Score } from '../../evaluate/scores.js';
import type { AgreementResults } from '../../pipeline/results.js';
import { EVENT_COLUMNS, eventCells, MATCHING_RULE } from './detection.js';
import {
  confusionTable,
  intervalNote,
  NO_SCORE,
  named,
  scoreCell,
  scoreCells,
  type Table,
  type Tables,
} from './table.js';

function kappaText(kappa: Score): string {
  return kappa?.toFixed(2) ?? NO_SCORE;
}

export function agreementTables({ reference, other, results: [scores] }: AgreementResults): Tables {
  const overall: Table = {
    title: 'Agreement',
    caption: `Over 10 ms frames, with unlabelled time as garbage. ${intervalNote(scores.resampling)}`,
    columns: named(["Cohen's kappa", 'Same label, %', 'Minutes']),
    rows: [
      [
        scoreCell(scores.kappa, scores.intervals.kappa, kappaText),
        ...scoreCells(scores, 'agreement'),
        { text: (scores.seconds / 60).toFixed(1) },
      ],
    ],
  };
  const byClass: Table = {
    title: 'By class',
    caption: `Kappa of each class against the rest, and the events of ${other} scored against those of ${reference}, in percent. ${MATCHING_RULE}`,
    columns: [{ name: 'Class', words: true }, { name: 'Kappa' }, ...EVENT_COLUMNS],
    rows: scores.classes.map(({ label, kappa, intervals, events }) => [
      { text: label },
      scoreCell(kappa, intervals.kappa, kappaText),
      ...eventCells(events),
    ]),
  };
  const confusion: Table = {
    ...confusionTable('Frames', scores.labels, scores.confusion),
    caption: `Rows are the labels of ${reference}, in percent; columns are those of ${other}.`,
  };
  return { scores: [overall, byClass], confusions: [confusion] };
}
