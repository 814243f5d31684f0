import { distinct, groupBy, sum } from '../core/collections.js';
import { IGNORE } from '../core/events.js';
import { duration, type Seconds } from '../core/interval.js';
import { type Corpus, type Row, SPLITS, type Split } from './corpus.js';
import { roundTime } from './time.js';

export interface ClassStatistics {
  readonly label: string;
  readonly count: number;
  readonly seconds: Seconds;
  readonly medianSeconds: Seconds;
  readonly speakers: number;
  /** The count in each part that the corpus names. */
  readonly parts: Readonly<Partial<Record<Split, number>>>;
}

export interface SpeakerStatistics {
  /** Empty for the labels without a speaker. */
  readonly speaker: string;
  readonly files: number;
  readonly parts: readonly Split[];
  /** The count of each class, in the order of `CorpusStatistics.classes`. */
  readonly counts: readonly number[];
}

/** What a corpus holds. */
export interface CorpusStatistics {
  readonly files: number;
  /** Files that were annotated and hold no label. */
  readonly filesWithoutLabels: number;
  readonly classes: readonly ClassStatistics[];
  readonly speakers: readonly SpeakerStatistics[];
}

export function statisticsOf(corpus: Corpus): CorpusStatistics {
  const isLabelled = (row: Row): boolean => row.label !== '' && row.label !== IGNORE;
  const byClass = groupBy(corpus.rows, (row) => row.label);
  const parts = partsOf(corpus.rows);
  const classes = corpus.classes.map((label) => {
    const rows = byClass.get(label)!;
    const lengths = Float64Array.from(rows, duration).sort();
    return {
      label,
      count: rows.length,
      seconds: roundTime(sum(lengths)),
      medianSeconds: roundTime((lengths[(lengths.length - 1) >> 1]! + lengths[lengths.length >> 1]!) / 2),
      speakers: distinct(rows.flatMap((row) => row.speaker || [])).length,
      parts: Object.fromEntries(parts.map((part) => [part, rows.filter((row) => row.split === part).length])),
    };
  });
  const speakers = [...groupBy(corpus.rows, (row) => row.speaker)]
    .filter(([speaker, rows]) => speaker || rows.some(isLabelled))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([speaker, rows]) => {
      const own = groupBy(rows, (row) => row.label);
      const counts = corpus.classes.map((label) => own.get(label)?.length ?? 0);
      return { speaker, files: countFiles(rows), parts: partsOf(rows), counts };
    });
  const files = countFiles(corpus.rows);
  return { files, filesWithoutLabels: files - countFiles(corpus.rows.filter(isLabelled)), classes, speakers };
}

function countFiles(rows: readonly Row[]): number {
  return distinct(rows.map((row) => row.file)).length;
}

function partsOf(rows: readonly Row[]): Split[] {
  return SPLITS.filter((part) => rows.some((row) => row.split === part));
}
