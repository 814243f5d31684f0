import { sum } from '../../core/collections.js';
import type { VocalEvent } from '../../core/events.js';
import { framesWithin, PICTURE_RATE } from '../../core/frames.js';
import { duration, type Seconds } from '../../core/interval.js';
import type { Tier } from '../../corpus/annotations/tier.js';
import { csvText } from '../../corpus/csv.js';
import { roundTime } from '../../corpus/time.js';
import type { Detection } from '../../pipeline/detection/detection.js';

export const EVENT_HEADER: string = csvText([['file', 'start', 'end', 'label', 'score', 'participant']]);

/** An event with no more digits than it is sure of. */
export function rounded({ start, end, label, score, participants }: VocalEvent): VocalEvent {
  return { start: roundTime(start), end: roundTime(end), label, score: Number(score.toFixed(3)), participants };
}

export function eventRows(file: string, events: readonly VocalEvent[]): string {
  return csvText(
    events
      .map(rounded)
      .map(({ start, end, label, score, participants }) => [file, start, end, label, score, participants.join('+')]),
  );
}

export function eventsJson({ input, media, duration, classes, participants, events, notes }: Detection): string {
  const found = { file: input, media, duration, classes, participants, events: events.map(rounded), notes };
  return `${JSON.stringify({ format: 'vocalburst-events', version: 1, ...found }, null, 2)}\n`;
}

/** A tier for each participant, who all get a shared laugh, and one for the events of nobody if it is needed. */
export function tiersOf({ participants, events }: Detection): Tier[] {
  const tiers = participants.map((name) => ({
    name,
    speaker: name,
    annotations: events.filter((event) => event.participants.includes(name)),
  }));
  const annotations = events.filter((event) => event.participants.length === 0);
  if (tiers.length === 0) return [{ name: 'events', annotations }];
  return annotations.length > 0 ? [...tiers, { name: 'uncredited', annotations }] : tiers;
}

/** The time in which someone could be credited: the whole call if they have their own sound, else while in view. */
function timePresent({ voices, tracks, duration }: Detection, speaker: string | undefined): Seconds {
  const face = tracks?.participants.find(({ id }) => id === speaker);
  if (!tracks || !face || voices.some(({ participant }) => participant === speaker)) return duration;
  return framesWithin(face.visible, { from: 0, to: tracks.frames }) / PICTURE_RATE;
}

/** A row for each participant and class, with zeros where there was no event. */
export function summaryCsv(detection: Detection): string {
  const hundredths = (value: number): number => Number(value.toFixed(2));
  const rows = tiersOf(detection).flatMap(({ speaker, annotations }) => {
    const present = timePresent(detection, speaker);
    return detection.classes.map((label) => {
      const lengths = annotations.filter((event) => event.label === label).map(duration);
      const figures = [lengths.length, sum(lengths), (60 * lengths.length) / present || 0, present];
      return [detection.input, speaker, label, ...figures.map(hundredths)];
    });
  });
  return csvText([['file', 'participant', 'label', 'count', 'seconds', 'per_minute', 'seconds_present'], ...rows]);
}
