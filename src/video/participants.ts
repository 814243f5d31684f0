import { groupBy, sum } from '../core/collections.js';
import { type FrameRange, framesWithin, PICTURE_RATE } from '../core/frames.js';
import { FRAMES_TO_JUDGE } from './liveliness.js';
import { type Look, SAME_LOOK } from './look.js';
import { type FaceRegion, regionShift } from './region.js';
import { blend, nearestLook, type Run, withLook } from './runs.js';
import type { Participant } from './tracks.js';

/** The runs that have been found to show one person. */
interface Person {
  readonly runs: Run[];
  frames: number;
  place: FaceRegion;
  looks: readonly Look[];
}

/** Faces further apart than this share of their size are in different tiles, or different layouts. */
const SAME_PLACE = 0.8;
/** Nobody moves this far within so few frames: the layout has switched. */
const JUMP = 0.35;
const AT_ONCE = 2;
/** A face that faded and is back this soon is the same one, though a hand or its turn may leave it only this alike. */
const BRIEF_ABSENCE = 3 * PICTURE_RATE;
const SIMILAR_LOOK = 1.5;
/** The share of its frames in which even a quiet listener's face changes. */
const LIVELY_SHARE = 0.03;
/** One blink makes this many frames lively. A chance flicker of noise makes fewer. */
const BLINK_FRAMES = 10;

function lookGap(person: Person, run: Run): number {
  return Math.min(...run.looks.map((look) => nearestLook(person.looks, look)));
}

/** How unlikely it is that a run continues a person: under 1 it does. */
function mismatch(person: Person, run: Run): number {
  const last = person.runs.at(-1)!;
  const absence = run.from - last.to;
  const shift = regionShift(last.exit, run.entry);
  const turnedAway = last.faded && absence <= BRIEF_ABSENCE;
  const inPlace =
    absence <= AT_ONCE && !turnedAway
      ? shift < JUMP
      : Math.min(shift, regionShift(person.place, run.place)) < SAME_PLACE;
  if (absence < 0 || !inPlace) return Number.POSITIVE_INFINITY;
  return lookGap(person, run) / (turnedAway ? SIMILAR_LOOK : SAME_LOOK);
}

/** Adds one person's runs to another's. */
function absorb(person: Person, other: Person): void {
  person.runs.push(...other.runs);
  person.runs.sort((a, b) => a.from - b.from);
  person.frames += other.frames;
  person.place = blend(person.place, other.place, other.frames / person.frames);
  person.looks = other.looks.reduce(withLook, person.looks);
}

function haveMet(a: Person, b: Person): boolean {
  return a.runs.some((run) => framesWithin(b.runs, run) > 0);
}

/** A run that continues two people joins them: one who came back in profile was a stranger until they turned. */
function linkRuns(runs: readonly Run[]): Person[] {
  const people = new Set<Person>();
  for (const run of runs) {
    const newcomer = { runs: [run], frames: run.to - run.from, place: run.place, looks: run.looks };
    const [best, ...others] = [...people]
      .map((person) => ({ person, mismatch: mismatch(person, run) }))
      .filter((match) => match.mismatch < 1)
      .sort((a, b) => a.mismatch - b.mismatch)
      .map(({ person }) => person);
    if (!best) {
      people.add(newcomer);
      continue;
    }
    for (const other of others) {
      if (haveMet(best, other) || [best, other].some((person) => lookGap(person, run) >= SAME_LOOK)) continue;
      absorb(best, other);
      people.delete(other);
    }
    absorb(best, newcomer);
  }
  return [...people].sort((a, b) => a.runs[0]!.from - b.runs[0]!.from);
}

function takesPart({ runs, frames }: Person, recordingFrames: number): boolean {
  // A still, or a moment of video, cannot tell a person from a portrait.
  if (recordingFrames < 2 * FRAMES_TO_JUDGE) return true;
  const needed = Math.max(LIVELY_SHARE * frames, Math.min(BLINK_FRAMES, frames / 10));
  return sum(runs.map((run) => run.lively)) >= needed;
}

/** Row by row from the top, and from left to right in each. */
function inReadingOrder(people: readonly Person[]): Person[] {
  const rows: Person[][] = [];
  for (const person of people.toSorted((a, b) => a.place.y - b.place.y)) {
    const above = rows.at(-1)?.at(-1)?.place;
    if (above && person.place.y - above.y < 0.3 * (person.place.size + above.size)) rows.at(-1)!.push(person);
    else rows.push([person]);
  }
  return rows.flatMap((row) => row.sort((a, b) => a.place.x - b.place.x));
}

/** People by layout, given in order of arrival. A new layout starts when someone appears where another has left. */
function byLayout(people: readonly Person[]): Person[][] {
  const layouts: Person[][] = [];
  for (const [frame, arrivals] of groupBy(people, (person) => person.runs[0]!.from)) {
    const present = layouts.at(-1) ?? [];
    const gone = present.filter((person) => framesWithin(person.runs, { from: frame, to: frame + 1 }) === 0);
    const replaced = gone.some(({ place }) => arrivals.some((other) => regionShift(place, other.place) < SAME_PLACE));
    if (replaced || present.every((person) => person.runs.at(-1)!.to <= frame)) layouts.push(arrivals);
    else present.push(...arrivals);
  }
  return layouts;
}

function joinRanges(runs: readonly FrameRange[]): FrameRange[] {
  const ranges: FrameRange[] = [];
  for (const { from, to } of runs) ranges.push({ from: ranges.at(-1)?.to === from ? ranges.pop()!.from : from, to });
  return ranges;
}

/**
 * Tells whose face each run shows. Runs, given in order of their start, are one participant's when they are in the same
 * place and look the same. In doubt they are kept apart: two ids can be merged, but one cannot be split.
 */
export function findParticipants(
  runs: readonly Run[],
  frames: number,
): (Participant & { readonly runs: readonly Run[] })[] {
  const people = linkRuns(runs).filter((person) => takesPart(person, frames));
  return byLayout(people)
    .flatMap(inReadingOrder)
    .map(({ runs, place }, index) => ({
      id: `P${index + 1}`,
      visible: joinRanges(runs),
      place,
      bestView: runs.map((run) => run.bestView).reduce((best, view) => (view.facing > best.facing ? view : best)),
      runs,
    }));
}
