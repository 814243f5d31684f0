// Agreement between two sets of labels on the same recordings: Cohen's kappa over 10 ms frames, and event scores.
// Unlabelled time is garbage. Time that either set ignores is left out.
import { distinct, indices, sum } from '../core/collections.js';
import { GARBAGE, IGNORE, type LabelledInterval } from '../core/events.js';
import { FRAME_RATE, frameAt } from '../core/frames.js';
import type { Seconds } from '../core/interval.js';
import type { Recording } from '../corpus/corpus.js';
import { frameTargets } from '../corpus/targets.js';
import { addUp, Bootstrap, estimates, type Origin } from './bootstrap.js';
import { scoreEvents } from './events.js';
import { type AgreementScores, ratio, type Score } from './scores.js';

export interface LabelledTwice extends Origin {
  readonly reference: readonly LabelledInterval[];
  readonly other: readonly LabelledInterval[];
  /** If absent, the recording is taken to end with its last label. */
  readonly duration?: Seconds;
}

function asRecording(spans: readonly LabelledInterval[]): Recording {
  const rows = spans.map((span) => ({ ...span, file: '', speaker: '', line: 0 }));
  return { file: '', rows, labels: rows, masked: [] };
}

function countFrames(
  { reference, other, duration }: LabelledTwice,
  labels: readonly string[],
  table: Float64Array,
): void {
  const spans = [...reference, ...other].filter(({ label }) => label !== IGNORE);
  const end = duration ?? spans.reduce((latest, span) => Math.max(latest, span.end), 0);
  const range = { from: 0, to: frameAt(end, FRAME_RATE) };
  const rows = frameTargets(asRecording(reference), labels, range);
  const columns = frameTargets(asRecording(other), labels, range);
  for (let frame = 0; frame < range.to; frame++)
    if (rows[frame]! >= 0 && columns[frame]! >= 0) table[rows[frame]! * labels.length + columns[frame]!]!++;
}

function squareRows(table: Float64Array): number[][] {
  const size = Math.sqrt(table.length);
  return indices(size).map((row) => [...table.subarray(row * size, (row + 1) * size)]);
}

/** The table of one label against all others. */
function againstRest(table: Float64Array, label: number): Float64Array {
  const size = Math.sqrt(table.length);
  const merged = new Float64Array(4);
  for (const [cell, count] of table.entries())
    merged[2 * Number(Math.floor(cell / size) === label) + Number(cell % size === label)]! += count;
  return merged;
}

function measure(table: Float64Array): Record<'kappa' | 'agreement', Score> {
  const rows = squareRows(table);
  const total = sum(table);
  const same = sum(rows.map((row, label) => row[label]!));
  const byChance = sum(rows.map((row, label) => sum(row) * sum(rows.map((other) => other[label]!))));
  return { kappa: ratio(total * same - byChance, total * total - byChance), agreement: ratio(same, total) };
}

export function scoreAgreement(recordings: readonly LabelledTwice[], seed: number): AgreementScores {
  const used = recordings.flatMap(({ reference, other }) => [...reference, ...other].map(({ label }) => label));
  const labels = distinct([GARBAGE, ...used.filter((label) => label !== IGNORE && label !== '').sort()]);
  const bootstrap = new Bootstrap(recordings, seed, 'recording');
  const tables = bootstrap.tallies(labels.length ** 2);
  for (const [i, recording] of recordings.entries()) countFrames(recording, labels, tables[bootstrap.groupOf[i]!]!);
  const events = recordings.map(({ reference, other }) => ({
    reference: [...reference, ...other.filter(({ label }) => label === IGNORE)],
    detected: other,
  }));
  const whole = addUp(tables);
  return {
    ...estimates(bootstrap.draw(tables, measure)),
    labels,
    confusion: squareRows(whole),
    classes: labels.slice(1).map((label, index) => {
      const { kappa } = bootstrap.draw(
        tables.map((table) => againstRest(table, index + 1)),
        measure,
      );
      return { label, ...estimates({ kappa }), events: scoreEvents(events, label, bootstrap).scores };
    }),
    seconds: sum(whole) / FRAME_RATE,
    resampling: bootstrap.resampling,
  };
}
