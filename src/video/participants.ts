import { groupBy, sum } from '../core/collections.js';
import { type FrameRange, PICTURE_RATE } from '../core/frames.js';
import type { Look } from './look.js';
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
const SAME_PLACE = 0.6;
/** Looks nearer than this are one person's. */
const SAME_LOOK = 0.4;
/** A face seen for less than this is a false detection or a passer-by, unless the recording is hardly longer. */
const FEWEST_FRAMES = 0.4 * PICTURE_RATE;
/** The share of its frames in which even a quiet listener's face changes. */
const LIVELY_SHARE = 0.05;

/** How unlikely it is that a run continues a person: under 1 it does. */
function mismatch(person: Person, run: Run): number {
  const last = person.runs.at(-1)!;
  if (last.to > run.from) return Number.POSITIVE_INFINITY;
  const shift = Math.min(regionShift(last.exit, run.entry), regionShift(person.place, run.place));
  if (shift > SAME_PLACE) return Number.POSITIVE_INFINITY;
  return Math.min(...run.looks.map((look) => nearestLook(person.looks, look))) / SAME_LOOK;
}

function linkRuns(runs: readonly Run[]): Person[] {
  const people: Person[] = [];
  for (const run of runs) {
    const mismatches = people.map((person) => mismatch(person, run));
    const least = Math.min(1, ...mismatches);
    if (least === 1) people.push({ runs: [], frames: 0, place: run.place, looks: [] });
    const person = people.at(least === 1 ? -1 : mismatches.indexOf(least))!;
    person.runs.push(run);
    person.frames += run.to - run.from;
    person.place = blend(person.place, run.place, (run.to - run.from) / person.frames);
    person.looks = run.looks.reduce(withLook, person.looks);
  }
  return people;
}

function takesPart({ runs, frames }: Person, recordingFrames: number): boolean {
  // A still, or a moment of video, cannot tell a person from a portrait.
  if (recordingFrames < 2 * FEWEST_FRAMES) return true;
  return frames >= FEWEST_FRAMES && sum(runs.map((run) => run.lively)) >= LIVELY_SHARE * frames;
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

/** People by layout. Whoever takes another's place, or comes when everyone has gone, belongs to a later one. */
function byLayout(people: readonly Person[]): Person[][] {
  const layouts = new Map<Person, number>();
  for (const person of people) {
    const earlier = [...layouts];
    const gone = earlier.filter(([other]) => other.runs.at(-1)!.to <= person.runs[0]!.from);
    const replaced =
      gone.length === earlier.length
        ? gone
        : earlier.filter(([other]) => regionShift(other.place, person.place) < SAME_PLACE);
    const together = earlier.filter(([other]) => other.runs[0]!.from === person.runs[0]!.from);
    layouts.set(
      person,
      Math.max(0, ...replaced.map(([, layout]) => layout + 1), ...together.map(([, layout]) => layout)),
    );
  }
  return [...groupBy(people, (person) => layouts.get(person)!)].sort(([a], [b]) => a - b).map(([, members]) => members);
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
