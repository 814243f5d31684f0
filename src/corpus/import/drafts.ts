import { groupBy } from '../../core/collections.js';
import { GARBAGE, IGNORE } from '../../core/events.js';
import { byTime, type Interval, overlap, type Seconds, subtract } from '../../core/interval.js';
import { counted, quoted } from '../../core/wording.js';
import type { Annotation } from '../annotations/tier.js';
import { MAX_TIME, type Row } from '../corpus.js';
import type { Fault } from '../faults.js';
import { spanFault } from '../rows.js';
import type { ClassLookup } from './label-map.js';
import type { Unmapped } from './layouts.js';

/** Whose sound some annotations are about. */
export type Stream = Omit<Row, 'start' | 'end' | 'label' | 'line'>;

/** A stream with its annotations as written. Without annotations, it says that the stream has no events. */
export interface Draft {
  readonly stream: Stream;
  /** The file that the annotations came from. */
  readonly source: string;
  readonly annotations: readonly Annotation[];
  /** The class of all the annotations, where it does not follow from their texts. */
  readonly label?: string;
}

/** How often a text occurred, and what became of it. */
export interface LabelUse {
  readonly text: string;
  /** Empty where it was left out. */
  readonly label: string;
  readonly mapped: boolean;
  readonly count: number;
}

export interface Labelled {
  readonly rows: Row[];
  /** The most frequent first. */
  readonly uses: LabelUse[];
  readonly faults: Fault[];
}

/** An event without a usable span is masked this far to each side, so that it is not learnt as background. */
const MASK_REACH: Seconds = 1.5;

export function isEvent(label: string | undefined): boolean {
  return Boolean(label) && label !== GARBAGE && label !== IGNORE;
}

/** Sends every annotation through the map. A stream that is left without labels gets a row with an empty one. */
export function labelDrafts(drafts: readonly Draft[], lookUp: ClassLookup, unmapped: Unmapped): Labelled {
  const uses = new Map<string, { -readonly [Key in keyof LabelUse]: LabelUse[Key] }>();
  const faults: Fault[] = [];

  const classify = (text: string, given: string | undefined): { label: string; inside: string[] } => {
    const mapped = given ?? lookUp(text);
    const fallback = { drop: '', keep: text.trim(), garbage: GARBAGE, ignore: IGNORE }[unmapped];
    // "so ((laughs)) yes" holds a laugh at an unknown time.
    const words = mapped === undefined && !isEvent(fallback) ? text.split(/[^\p{L}\p{M}\p{N}'-]+/u) : [];
    const inside = words.flatMap((word) => lookUp(word) ?? []).filter(isEvent);
    const label = mapped ?? (inside.length > 0 ? IGNORE : fallback);
    const key = JSON.stringify([text.trim(), label]);
    const use = uses.get(key) ?? { text: text.trim(), label, mapped: mapped !== undefined, count: 0 };
    use.count++;
    uses.set(key, use);
    return { label, inside };
  };

  const rowsOfSound = (sound: readonly Draft[]): Row[] => {
    const exact: Row[] = [];
    const vague: { row: Row; inside: readonly string[] }[] = [];
    for (const { stream, source, annotations, label: given } of sound) {
      const unusable: Annotation[] = [];
      for (const annotation of annotations) {
        const { label, inside } = classify(annotation.label, given);
        if (!label) continue;
        const row = { ...stream, start: annotation.start, end: annotation.end, label, line: 0 };
        if (!spanFault(row)) {
          if (inside.length > 0) vague.push({ row, inside });
          else exact.push(row);
        } else if (isEvent(label)) {
          unusable.push(annotation);
          vague.push({ row: { ...row, ...maskAround(row), label: IGNORE }, inside: [] });
        }
      }
      if (unusable.length > 0) faults.push(unusableFault(source, unusable));
    }
    const rows = [...exact, ...masks(vague, exact)];
    return [...emptyRows(sound, rows), ...rows.sort(byTime)];
  };

  const sounds = groupBy(drafts, ({ stream }) => JSON.stringify([stream.file, stream.channel]));
  const rows = [...sounds.values()].flatMap(rowsOfSound);
  return { rows, uses: [...uses.values()].sort((a, b) => b.count - a.count), faults };
}

function maskAround({ start, end }: Interval): Interval {
  return {
    start: Math.max(0, Math.min(start, end) - MASK_REACH),
    end: Math.min(MAX_TIME, Math.max(start, end) + MASK_REACH),
  };
}

/** Masks spare the events whose times are known, and fall away where another tier has timed what they hide. */
function masks(vague: readonly { row: Row; inside: readonly string[] }[], exact: readonly Row[]): Row[] {
  const events = exact.filter(({ label }) => isEvent(label));
  return vague.flatMap(({ row, inside }) => {
    const within = events.filter((event) => overlap(event, row) > 0);
    if (inside.length > 0 && inside.every((label) => within.some((event) => event.label === label))) return [];
    return subtract(row, within).map((span) => ({ ...row, ...span }));
  });
}

/** One row for each speaker who has no other: partitions must know everyone who is heard in a recording. */
function emptyRows(sound: readonly Draft[], rows: readonly Row[]): Row[] {
  const heard = new Set(rows.map(({ speaker }) => speaker));
  if (rows.length > 0 || sound.some(({ stream }) => stream.speaker)) heard.add('');
  return [...groupBy(sound, ({ stream }) => stream.speaker)]
    .filter(([speaker]) => !heard.has(speaker))
    .map(([, [first]]) => ({ ...first!.stream, start: 0, end: 0, label: '', line: 0 }));
}

function unusableFault(source: string, unusable: readonly Annotation[]): Fault {
  const first = unusable[0]!;
  const message = `${quoted(first.label)}: ${spanFault(first)} The time around ${counted(unusable.length, 'such event')} is marked ignore.`;
  return { severity: 'warning', file: source, line: first.line, message };
}
