import { groupBy } from '../../core/collections.js';
import type { SweepResults } from '../../pipeline/results.js';
import { featureName, NO_SCORE, named, pivot, scoreCell, type Tables } from './table.js';

type Point = SweepResults['results'][number];

export function levelName({ level }: Point): string {
  return level === null ? 'none' : String(level);
}

/** Each condition's points, the undegraded ones first, and the heading of its levels. */
export function conditionsOf({ results }: SweepResults): { name: string; heading: string; points: Point[] }[] {
  return [...groupBy(results, ({ condition }) => condition)].map(([name, points]) => ({
    name,
    heading: points.find(({ unit }) => unit)?.unit ?? 'Level',
    points: points.toSorted((a, b) => Number(b.level === null) - Number(a.level === null)),
  }));
}

export function sweepTables(sweep: SweepResults): Tables {
  const scores = conditionsOf(sweep).map(({ name, heading, points }) => {
    const { columns, rows } = pivot(points, levelName, ({ features }) => featureName(features));
    return {
      title: name,
      caption: `${sweep.metric.toUpperCase()} in percent, with 95% bootstrap intervals.`,
      columns: [{ name: heading, words: true }, ...named(columns)],
      rows: rows.map(({ name: level, cells }) => [
        { text: level },
        ...cells.map(([point]) => (point ? scoreCell(point.score, point.interval) : { text: NO_SCORE })),
      ]),
    };
  });
  return { scores, confusions: [] };
}
