import * as z from 'zod';
import { sum } from '../core/collections.js';
import { GARBAGE, IGNORE } from '../core/events.js';
import { FRAME_RATE, frameAt, frameRange, spanOf } from '../core/frames.js';
import { byTime, duration, type Interval, overlap, type Seconds, union } from '../core/interval.js';
import type { Random } from '../core/random.js';
import { quantile } from '../core/typed-arrays.js';
import { classesOf, type Recording, type Row, speakersOf } from './corpus.js';
import { eventsOf } from './targets.js';
import { roundTime } from './time.js';

/** A labelled span that is classified on its own. */
interface Segment extends Row {
  readonly recording: Recording;
}

export interface Segments {
  readonly segments: Segment[];
  /** How many were left out as too short. */
  readonly tooShort: number;
  /** How many were left out because `ignore` covers more than half of them. */
  readonly ignored: number;
}

/** The segments that last at least `shortest`, recording by recording, in the manifest's order. */
export function segmentsOf(recordings: readonly Recording[], shortest: Seconds): Segments {
  const segments: Segment[] = [];
  let tooShort = 0;
  let ignored = 0;
  for (const recording of recordings) {
    const masks = union(recording.labels.filter((row) => row.label === IGNORE));
    for (const row of recording.rows) {
      if (row.label === '' || row.label === IGNORE) continue;
      if (roundTime(duration(row)) < shortest) tooShort++;
      else if (sum(masks.map((mask) => overlap(mask, row))) > duration(row) / 2) ignored++;
      else segments.push({ ...row, recording });
    }
  }
  return { segments, tooShort, ignored };
}

export const garbageSchema = z
  .enum(['auto', 'draw', 'given'])
  .default('auto')
  .describe(
    'Where garbage segments come from: "draw" takes them from the speech between events, "given" uses only the ' +
      'rows of the corpus, and "auto" draws when there is no garbage row and every class is a vocalisation',
  );

const VOCALISATION =
  /laugh|giggl|chuckl|filler|filled.?pause|hesitat|consent|back.?channel|breath|cough|sigh|sneez|throat|yawn|gasp/i;

/**
 * Whether a corpus marks only its events. Classes such as words or emotions are a closed set, to which a garbage
 * class would be a silent change of task, so `auto` asks that every class be a vocalisation.
 */
export function drawsGarbage(train: readonly Recording[], mode: z.output<typeof garbageSchema>): boolean {
  if (mode !== 'auto') return mode === 'draw';
  return classesOf(train).every((label) => VOCALISATION.test(label) && !/^(no|non|not)(\b|_|laugh)/i.test(label));
}

/** Drawn segments keep this far from any label, as the edges of labels are not exact. */
const MARGIN: Seconds = 0.1;
/** The share of a drawn segment's frames that must be speech. */
const SPEECH_SHARE = 0.7;
/** Decibels: speech lies within `range` of the loudest frames, `overNoise` above the quiet ones, and above `floor`. */
const SPEECH = { range: 30, overNoise: 6, floor: -80 };

/**
 * Adds garbage rows to one part of a corpus: as many as its mean class has, with the lengths of its own events, so that
 * neither length nor silence gives the class away. `levelsOf` gives each frame's level in dB of full scale.
 */
export async function withDrawnGarbage(
  part: readonly Recording[],
  levelsOf: (recording: Recording) => Promise<Float32Array>,
  random: Random,
): Promise<Recording[]> {
  const lengths = random.shuffled(part.flatMap(eventsOf)).map((event) => frameAt(duration(event), FRAME_RATE));
  const wanted = lengths.length / Math.max(1, classesOf(part).filter((label) => label !== GARBAGE).length);
  const weights = part.map((recording) => Math.max(1, eventsOf(recording).length));
  const perWeight = wanted / sum(weights);
  const extended = [...part];
  let due = 0;
  let drawn = 0;
  // What one recording has no room for falls to the next, so the order must not follow the speakers.
  for (const index of random.shuffled([...part.keys()])) {
    const recording = part[index]!;
    due += weights[index]! * perWeight;
    const count = Math.round(due) - drawn;
    if (count <= 0) continue;
    const levels = await levelsOf(recording);
    const spans = drawSpans(recording, levels, lengths.splice(0, count), lengths, random.fork(index));
    drawn += spans.length;
    extended[index] = withGarbageRows(recording, spans);
  }
  return extended;
}

/** Places each length at random in free speech. Lengths that find no place go to the end of `unplaced`. */
function drawSpans(
  recording: Recording,
  levels: Float32Array,
  lengths: readonly number[],
  unplaced: number[],
  random: Random,
): Interval[] {
  const speech = speechFrames(levels);
  const taken = new Uint8Array(levels.length);
  for (const { start, end } of [...recording.labels, ...recording.masked]) {
    const { from, to } = frameRange({ start: Math.max(0, start - MARGIN), end: end + MARGIN }, FRAME_RATE);
    taken.fill(1, from, to);
  }
  const starts = random.shuffled([...speech.keys()].filter((frame) => speech[frame] && !taken[frame]));
  const spans: Interval[] = [];
  for (const length of lengths) {
    const fits = (from: number): boolean =>
      from + length <= levels.length &&
      !taken.subarray(from, from + length).includes(1) &&
      sum(speech.subarray(from, from + length)) >= SPEECH_SHARE * length;
    const from = length > 0 ? starts.find(fits) : undefined;
    if (from === undefined) {
      unplaced.push(length);
      continue;
    }
    taken.fill(1, from, from + length);
    spans.push(spanOf({ from, to: from + length }, FRAME_RATE));
  }
  return spans;
}

/** 1 for each frame of speech. Unlike `audibleFrames`, it leaves out a room's noise however loud that is. */
function speechFrames(levels: Float32Array): Uint8Array {
  const [quiet = 0, loud = 0] = [quantile(levels, 0.05), quantile(levels, 0.99)];
  // Where nobody pauses, the quiet frames are speech too, and must not lift the threshold over it.
  const overNoise = Math.min(quiet + SPEECH.overNoise, loud - SPEECH.overNoise);
  const threshold = Math.max(loud - SPEECH.range, overNoise, SPEECH.floor);
  return Uint8Array.from(levels, (level) => (level > threshold ? 1 : 0));
}

function withGarbageRows(recording: Recording, spans: readonly Interval[]): Recording {
  const speakers = speakersOf([recording]);
  // Where several people talk, the speech between events is nobody's in particular.
  const unknown = speakers.length > 1 && { speaker: '', gender: undefined, participant: undefined };
  const template = { ...recording.rows[0]!, participant: recording.participant, ...unknown, label: GARBAGE, line: 0 };
  const rows = spans.toSorted(byTime).map((span) => ({ ...template, ...span }));
  return { ...recording, rows: [...recording.rows, ...rows], labels: [...recording.labels, ...rows].sort(byTime) };
}
