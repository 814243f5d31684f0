// Puts names to the people of a call, and faces to the voices that have their own sound.

import { audibleFrames } from '../../audio/levels.js';
import { distinct, groupBy, sum } from '../../core/collections.js';
import { FRAME_RATE, spanOf, splitRange } from '../../core/frames.js';
import type { Interval } from '../../core/interval.js';
import { type FaceTracks, firstEncounter, nameParticipants, type Participant } from '../../video/tracks.js';
import type { Cache } from '../cache/cache.js';
import { attribute } from '../faces/speakers.js';
import type { Source } from '../features/prepare.js';
import type { Bleed } from './bleed.js';

/** New names by id. Ids with the same name are one person. */
export type Names = Readonly<Record<string, string>>;

/** One person's own sound. */
export interface Microphone {
  readonly source: Source;
  /** The name that its file gives. */
  readonly name?: string;
  readonly levels: Float32Array;
}

/** The length of the stretches of speech that are matched with faces, in frames. */
const STRETCH = 1.5 * FRAME_RATE;
/** More stretches of one voice would add time and no certainty. */
const MOST_STRETCHES = 120;
const SPEECH_SHARE = 0.4;
/** A face belongs to a voice that has this share of the stretches that it was credited with. */
const MAJORITY = 2 / 3;

function speechOf(voice: number, { levels }: Microphone, bleed: Bleed): Interval[] {
  const audible = audibleFrames(levels);
  const stretches = splitRange({ from: 0, to: levels.length }, STRETCH)
    .filter(({ from, to }) => sum(audible.subarray(from, to)) >= SPEECH_SHARE * (to - from))
    .map((range) => spanOf(range, FRAME_RATE))
    .filter((span) => bleed.isOwn(voice, span));
  const step = Math.ceil(stretches.length / MOST_STRETCHES);
  return stretches.filter((_, index) => index % step === 0);
}

/** For each microphone, the faces whose mouths move with it: several where the layout changed, and none when unsure. */
export async function facesOfVoices(
  microphones: readonly Microphone[],
  bleed: Bleed,
  tracks: FaceTracks,
  context: { readonly cache: Cache; readonly signal?: AbortSignal },
): Promise<string[][]> {
  const votes: { voice: number; id: string }[] = [];
  for (const [voice, microphone] of microphones.entries()) {
    const { file, channel } = microphone.source;
    const credits = await attribute(file, tracks, speechOf(voice, microphone, bleed), { ...context, channel });
    votes.push(...credits.flat().map((id) => ({ voice, id })));
  }
  const byFace = groupBy(votes, ({ id }) => id);
  return microphones.map((_, voice) => {
    const count = ({ id }: Participant): number => byFace.get(id)?.filter((vote) => vote.voice === voice).length ?? 0;
    const candidates = tracks.participants.filter(
      (face) => count(face) >= MAJORITY * (byFace.get(face.id)?.length ?? 1),
    );
    const faces: Participant[] = [];
    for (const face of candidates.sort((a, b) => count(b) - count(a)))
      if (firstEncounter([...faces, face]) === undefined) faces.push(face);
    return faces.map(({ id }) => id);
  });
}

/** The id by which a microphone's person is named. */
export function microphoneId({ name, source }: Omit<Microphone, 'levels'>): string {
  return name ?? `channel${source.channel}`;
}

export interface People {
  /** The name of each microphone's person. */
  readonly voices: readonly string[];
  readonly tracks?: FaceTracks;
  /** Faces in reading order, then those who are only heard. */
  readonly participants: readonly string[];
  /** The ids in `names` that this call does not have. */
  readonly strangers: readonly string[];
}

/** The user's name comes first, then the one in a file's name, then the face's id, then the channel's number. */
export function namePeople(
  microphones: readonly Microphone[],
  faces: readonly (readonly string[])[],
  tracks: FaceTracks | undefined,
  names: Names,
): People {
  const given = new Map(Object.entries(names));
  const ids = tracks?.participants.map(({ id }) => id) ?? [];
  const faceNames = new Map([...given].filter(([id]) => ids.includes(id)));
  const known = [...ids];
  const voices = microphones.map(({ name, source }, voice) => {
    const own = faces[voice] ?? [];
    const id = microphoneId({ name, source });
    const aliases = [id, ...own];
    const chosen = aliases.map((alias) => given.get(alias)).find(Boolean) ?? name ?? own[0] ?? id;
    known.push(...aliases);
    for (const face of own) if (!faceNames.has(face)) faceNames.set(face, chosen);
    return chosen;
  });
  const named = tracks && nameParticipants(tracks, Object.fromEntries(faceNames));
  return {
    voices,
    tracks: named,
    participants: distinct([...(named?.participants.map(({ id }) => id) ?? []), ...voices]),
    strangers: [...given.keys()].filter((id) => !known.includes(id)),
  };
}
