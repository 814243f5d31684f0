// Results as tidy CSV tables, with scores from 0 to 1 and an empty cell for an undefined one.
import { type Cell, csvText } from '../corpus/csv.js';
import type { Bounds, EventScores, FrameScores, Score } from '../evaluate/scores.js';
import type { AgreementResults, DetectionResults, Results, SegmentResults } from '../pipeline/results.js';

type Fields = Record<string, Cell>;

function estimate(name: string, score: Score | undefined, bounds: Bounds | undefined): Fields {
  return { [name]: score ?? undefined, [`${name}_low`]: bounds?.[0], [`${name}_high`]: bounds?.[1] };
}

function frameFields(prefix: string, frames: FrameScores | null): Fields {
  return {
    ...estimate(`${prefix}auc`, frames?.auc, frames?.intervals.auc),
    ...estimate(`${prefix}average_precision`, frames?.averagePrecision, frames?.intervals.averagePrecision),
    [`${prefix}frames`]: frames?.positives,
  };
}

function eventFields({ precision, recall, f1, intervals, reference, detected, matched }: EventScores): Fields {
  return {
    ...estimate('precision', precision, intervals.precision),
    ...estimate('recall', recall, intervals.recall),
    ...estimate('f1', f1, intervals.f1),
    reference,
    detected,
    matched,
  };
}

function confusionFields(
  labels: readonly string[],
  counts: readonly number[][],
  sides: readonly [string, string],
): Fields[] {
  return counts.flatMap((row, i) => row.map((count, j) => ({ [sides[0]]: labels[i], [sides[1]]: labels[j], count })));
}

function segmentSheets({ results }: SegmentResults): Record<string, Fields[]> {
  return {
    results: results.map(({ features, classifier, uar, war, intervals, versusAudio, segments }) => ({
      features,
      classifier,
      ...estimate('uar', uar, intervals.uar),
      ...estimate('war', war, intervals.war),
      ...estimate('gain', versusAudio?.difference, versusAudio?.intervals.difference),
      p: versusAudio?.p,
      segments,
    })),
    confusion: results.flatMap(({ features, classifier, classes, confusion }) =>
      confusionFields(classes, confusion, ['label', 'predicted']).map((cell) => ({ features, classifier, ...cell })),
    ),
  };
}

function detectionSheets({ results }: DetectionResults): Record<string, Fields[]> {
  const place = ({ row, column, smoothed }: DetectionResults['results'][number]): Fields => ({
    row,
    column,
    smoothed: smoothed?.toString(),
  });
  return {
    results: results.map((result) => ({
      ...place(result),
      ...estimate('uaauc', result.uaauc, result.intervals.uaauc),
      ...estimate('audible_uaauc', result.audibleUaauc, result.intervals.audibleUaauc),
      ...estimate('f1', result.f1, result.intervals.f1),
      seconds: result.seconds,
      chosen: result.chosen?.toString(),
    })),
    classes: results.flatMap((result) =>
      result.classes.map(({ label, frames, audible, events }) => ({
        ...place(result),
        label,
        ...frameFields('', frames),
        ...frameFields('audible_', audible),
        ...eventFields(events),
      })),
    ),
  };
}

function agreementSheets({ results: [scores] }: AgreementResults): Record<string, Fields[]> {
  const overall = {
    ...estimate('kappa', scores.kappa, scores.intervals.kappa),
    ...estimate('agreement', scores.agreement, scores.intervals.agreement),
    seconds: scores.seconds,
  };
  return {
    results: [overall],
    classes: scores.classes.map(({ label, kappa, intervals, events }) => ({
      label,
      ...estimate('kappa', kappa, intervals.kappa),
      ...eventFields(events),
    })),
    confusion: confusionFields(scores.labels, scores.confusion, ['reference', 'other']),
  };
}

function sheetsOf(results: Results): Record<string, Fields[]> {
  switch (results.kind) {
    case 'segments':
      return segmentSheets(results);
    case 'detection':
      return detectionSheets(results);
    case 'agreement':
      return agreementSheets(results);
    case 'sweep':
      return {
        results: results.results.map(({ condition, level, unit, features, score, interval }) => ({
          condition,
          level: level ?? undefined,
          unit,
          features,
          ...estimate(results.metric, score, interval),
        })),
      };
  }
}

/** The text of each CSV file, by file name. */
export function spreadsheets(results: Results): Record<string, string> {
  return Object.fromEntries(
    Object.entries(sheetsOf(results)).map(([name, rows]) => [
      name === 'results' ? 'results.csv' : `results-${name}.csv`,
      csvText([Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))]),
    ]),
  );
}
