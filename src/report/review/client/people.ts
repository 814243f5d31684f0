import { groupBy, sum } from '../../../core/collections.js';
import { duration, type Interval, overlap, union } from '../../../core/interval.js';
import { shellWord } from '../../../core/shell.js';
import type { PageVoice, Person, ReviewData } from '../data.js';
import type { Credited, Edits } from './edits.js';

/** A row of the timeline: all who bear one name. The lane without members holds the events credited to nobody. */
export interface Lane {
  readonly name: string;
  readonly members: readonly Person[];
  /** Their own sound, or else the mix. */
  readonly voice?: PageVoice;
  /** When they are in the picture; absent for someone who is only heard. */
  readonly visible?: readonly Interval[];
}

/** The people under the names that they now have, and then the lane of nobody. */
export function lanesOf({ people, voices }: ReviewData, names: Edits['names']): Lane[] {
  const given = new Map(names.map(({ id, name }) => [id, name]));
  const added = names.filter(({ id }) => !people.some((person) => person.id === id));
  const mix = voices.find(({ person }) => person === undefined);
  const groups = groupBy<Person, string>([...people, ...added], ({ id, name }) => given.get(id) ?? name);
  const lanes = [...groups].map(([name, members]) => ({
    name,
    members,
    voice: voices.find(({ person }) => members.some(({ id }) => id === person)) ?? mix,
    visible: members.some(({ face }) => face) ? union(members.flatMap(({ face }) => face?.visible ?? [])) : undefined,
  }));
  return [...lanes, { name: lanes.length > 0 ? 'Not credited' : 'Everyone', members: [], voice: mix }];
}

export function isInLane({ participants }: Credited, { members }: Lane): boolean {
  return members.length === 0 ? participants.length === 0 : members.some(({ id }) => participants.includes(id));
}

/** How long a person's face is in the picture during a span. */
export function timeInView({ face }: Person, span: Interval): number {
  return sum(face?.visible.map((shown) => overlap(shown, span)) ?? []);
}

/** Whom to credit for an event in a lane: of merged faces, the one that is then in the picture. */
export function creditIn({ members }: Lane, span: Interval): string[] {
  const best = members.toSorted((a, b) => timeInView(b, span) - timeInView(a, span))[0];
  return best ? [best.id] : [];
}

/** A time at which both lanes show a face, which proves that they are two people. */
export function seenTogether(a: Lane, b: Lane): number | undefined {
  for (const span of a.visible ?? []) {
    const other = b.visible?.find((shown) => overlap(shown, span) > 0);
    if (other) return Math.max(span.start, other.start);
  }
  return undefined;
}

/** The time in which a person could be credited: the whole call if they have their own sound, else while in view. */
export function timePresent({ voice, visible }: Lane, whole: Interval): number {
  return voice?.person === undefined && visible ? sum(visible.map(duration)) : duration(whole);
}

/** The options that give `detect` the same names. */
export function namingOptions(lanes: readonly Lane[]): string {
  const options = lanes.flatMap(({ name, members }) =>
    members
      .filter((member) => member.name !== name || !member.aliases?.includes(name))
      .flatMap(({ aliases = [] }) => aliases.map((id) => `--participant ${shellWord(`${id}=${name}`)}`)),
  );
  return options.join(' ');
}
