import { distinct, groupBy } from '../core/collections.js';
import { GARBAGE, IGNORE, type LabelledInterval } from '../core/events.js';
import { byTime, type Interval, type Seconds, subtract, union } from '../core/interval.js';

export const SPLITS = ['train', 'dev', 'test'] as const;
/** A part of a corpus. */
export type Split = (typeof SPLITS)[number];

/** No label lies later than this: 1,000 hours. */
export const MAX_TIME: Seconds = 3_600_000;

/** One line of a manifest. An empty label says that the file was annotated; its span may then be 0 to 0. */
export interface Row extends LabelledInterval {
  /** An absolute path. */
  readonly file: string;
  /** Empty when unknown. */
  readonly speaker: string;
  readonly split?: Split;
  readonly conversation?: string;
  readonly language?: string;
  readonly gender?: string;
  /** Counted from 0. Absent: all channels, mixed. */
  readonly channel?: number;
  /** The file with the picture, on the same clock, where that is not `file`. */
  readonly video?: string;
  /** The id of the face that makes the sound. */
  readonly participant?: string;
  /** Its line in the file that it was read from; 0 for a row that the product made. */
  readonly line: number;
}

/** The rows that share a sound, a picture and a part. A file whose rows differ in `split` gives several. */
export interface Recording extends Pick<Row, 'file' | 'channel' | 'video' | 'split' | 'participant'> {
  readonly rows: readonly Row[];
  /** The rows with a label, by time. */
  readonly labels: readonly Row[];
  /** Time that belongs to another part, or to none. */
  readonly masked: readonly Interval[];
}

export interface Corpus {
  /** The manifest. */
  readonly path: string;
  readonly rows: readonly Row[];
  readonly recordings: readonly Recording[];
  readonly classes: readonly string[];
  /** What was tidied while reading, for the user to see. */
  readonly notes: readonly string[];
}

export function corpusOf(path: string, rows: readonly Row[], notes: readonly string[] = []): Corpus {
  const recordings = recordingsOf(rows);
  return { path, rows, recordings, classes: classesOf(recordings), notes };
}

export function recordingsOf(rows: readonly Row[]): Recording[] {
  const streams = groupBy(rows, (row) => JSON.stringify([row.file, row.channel, row.video]));
  return [...streams.values()].flatMap((stream) => {
    const parts = groupBy(stream, (row) => row.split);
    return [...parts].map(([split, own]) => {
      const { file, channel, video, participant } = own[0]!;
      const labels = own.filter((row) => row.label !== '').sort(byTime);
      return {
        file,
        channel,
        video,
        split,
        participant: own.every((row) => row.participant === participant) ? participant : undefined,
        rows: own,
        labels,
        masked: parts.size > 1 ? foreignTime(stream, split) : [],
      };
    });
  });
}

/**
 * The time that one part may not use of a file that it shares. A part owns the time from the first to the last of
 * each run of its rows; the time between two parts' runs is nobody's, so that no frame is in both.
 */
function foreignTime(rows: readonly Row[], split: Split | undefined): Interval[] {
  const timed = rows.filter((row) => row.end > row.start).sort(byTime);
  const owned = timed.flatMap((row, index) => {
    if (row.split !== split) return [];
    const next = timed[index + 1];
    const reach = next ? (next.split === split ? next.start : row.end) : MAX_TIME;
    return [{ start: index === 0 ? 0 : row.start, end: Math.max(row.end, reach) }];
  });
  return union([...subtract({ start: 0, end: MAX_TIME }, owned), ...timed.filter((row) => row.split !== split)]);
}

/** The labels in use, `garbage` first and the others sorted. `ignore` is not a class. */
export function classesOf(recordings: readonly Recording[]): string[] {
  const labels = new Set(recordings.flatMap((recording) => recording.labels.map((row) => row.label)));
  labels.delete(IGNORE);
  const background = labels.delete(GARBAGE) ? [GARBAGE] : [];
  return [...background, ...[...labels].sort()];
}

/** The named speakers, sorted. */
export function speakersOf(recordings: readonly Recording[]): string[] {
  const speakers = recordings.flatMap((recording) => recording.rows.map((row) => row.speaker));
  return distinct(speakers.filter(Boolean)).sort();
}
