import type { VocalEvent } from '../../core/events.js';
import { csvText } from '../../corpus/csv.js';
import { writeContent } from '../../pipeline/batch/staging.js';
import type { Detection } from '../../pipeline/detection/detection.js';

export const EVENT_HEADER: string = csvText([['file', 'start', 'end', 'label', 'score', 'participant']]);

export function eventRows(file: string, events: readonly VocalEvent[]): string {
  return csvText(
    events.map(({ start, end, label, score, participants }) => [
      file,
      start,
      end,
      label,
      Number(score.toFixed(3)),
      participants.join('+'),
    ]),
  );
}

/** Each writes its files at `stem` plus an ending of its own. */
export const EVENT_FORMATS = {
  csv: ({ input, events }: Detection, stem: string) =>
    writeContent(`${stem}.csv`, EVENT_HEADER + eventRows(input, events)),
} as const;

export type EventFormat = keyof typeof EVENT_FORMATS;
