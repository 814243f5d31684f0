import { groupBy } from '../core/collections.js';
import { UsageError } from '../core/errors.js';
import { type FrameRange, type Frames, PICTURE_RATE, rowOf } from '../core/frames.js';
import type { PatchOptions } from './patch.js';
import type { FaceRegion } from './region.js';

/** One person in one place of the picture. */
export interface Participant {
  readonly id: string;
  /** The tracker's ids, once they have been named. */
  readonly trackedAs?: readonly string[];
  /** The frames that show the face, in order. */
  readonly visible: readonly FrameRange[];
  /** Where the face is on average. */
  readonly place: FaceRegion;
  /** A frame in which the person faces the camera, and where. */
  readonly bestView: FaceRegion & { readonly frame: number };
}

/** The faces of a recording, read a range at a time. Rows outside `visible`, or outside the recording, are invalid. */
export interface FaceTracks {
  readonly width: number;
  readonly height: number;
  /** The recording's length at `PICTURE_RATE`. */
  readonly frames: number;
  /** In reading order. */
  readonly participants: readonly Participant[];
  /** Rows of `POINT_COLUMNS`. */
  points(id: string, range: FrameRange): Frames;
  /** Rows of grey values. The recording must have been tracked with this patch. */
  patches(id: string, patch: PatchOptions, range: FrameRange): Frames;
}

function visibleRanges(participants: readonly Participant[]): FrameRange[] {
  return participants.flatMap(({ visible }) => visible).sort((a, b) => a.from - b.from);
}

/** The first frame in which two of the participants are on screen together, if there is one. */
export function firstEncounter(participants: readonly Participant[]): number | undefined {
  return visibleRanges(participants).find((range, index, all) => index > 0 && range.from < all[index - 1]!.to)?.from;
}

function merge(name: string, members: readonly Participant[]): Participant {
  const frame = firstEncounter(members);
  if (frame === undefined)
    return { ...members[0]!, id: name, trackedAs: members.map(({ id }) => id), visible: visibleRanges(members) };
  const ids = members.map(({ id }) => id).join(', ');
  throw new UsageError(
    `${ids} cannot all be "${name}": two of them are on screen together at ${frame / PICTURE_RATE} s.`,
  );
}

/** The valid rows of several blocks over one range, in the first of them. */
function overlay([first, ...others]: readonly Frames[]): Frames {
  for (const other of others) {
    other.valid!.forEach((valid, row) => {
      if (!valid) return;
      rowOf(first!, row).set(rowOf(other, row));
      first!.valid![row] = 1;
    });
  }
  return first!;
}

/** The same tracks under new names. Ids that get the same name become one participant. */
export function nameParticipants(tracks: FaceTracks, names: Readonly<Record<string, string>>): FaceTracks {
  const ids = tracks.participants.map(({ id }) => id);
  const renamed = new Map(Object.entries(names));
  for (const id of renamed.keys()) {
    if (!ids.includes(id))
      throw new UsageError(`There is no participant "${id}". The video has: ${ids.join(', ') || 'none'}.`);
  }
  const groups = groupBy(tracks.participants, ({ id }) => renamed.get(id) ?? id);
  return {
    ...tracks,
    participants: [...groups].map(([name, members]) => merge(name, members)),
    points: (name, range) => overlay(groups.get(name)!.map(({ id }) => tracks.points(id, range))),
    patches: (name, patch, range) => overlay(groups.get(name)!.map(({ id }) => tracks.patches(id, patch, range))),
  };
}
