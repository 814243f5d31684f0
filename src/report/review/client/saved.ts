import * as z from 'zod/mini';
import { duration, overlap } from '../../../core/interval.js';
import type { ReviewData } from '../data.js';
import { type Credited, type Edits, type Item, proposalsOf, withoutSpans } from './edits.js';
import type { Review } from './review.js';

const HEADER = { format: 'vocalburst-review', version: 1 } as const;

const span = { start: z.number(), end: z.number() };
const credited = { ...span, label: z.string(), participants: z.array(z.string()) };
const savedSchema = z.object({
  format: z.literal(HEADER.format),
  version: z.literal(HEADER.version),
  recording: z.string(),
  run: z.string(),
  decided: z.array(
    z.object({
      ...credited,
      id: z.string(),
      status: z.enum(['accepted', 'rejected']),
      origin: z.optional(z.object({ ...credited, score: z.number() })),
    }),
  ),
  reviewed: z.array(z.object(span)),
  names: z.array(z.object({ id: z.string(), name: z.string() })),
  /** `reviewed` without the open events. Another run may not find those, and their time must not then pass as checked. */
  settled: z.array(z.object(span)),
});
type Saved = z.infer<typeof savedSchema>;

/** Edits as JSON, for the browser's storage or a file. */
export function savedText({ data, edits, whole, unreviewed }: Review): string {
  const settled = withoutSpans(whole, edits.reviewed, unreviewed);
  return JSON.stringify({ ...HEADER, recording: data.recording, run: data.run, ...edits, settled });
}

/** The edits in a saved text, and whether they were made on another run of `detect`. Throws if they do not fit. */
export function restoreEdits(data: ReviewData, text: string): { edits: Edits; carriedOver: boolean } {
  const saved = savedSchema.safeParse(JSON.parse(text)).data;
  if (!saved) throw new Error('they were not saved by this version of the review page');
  if (saved.recording !== data.recording) throw new Error('they belong to another recording');
  const { decided, reviewed, names } = saved;
  const carriedOver = saved.run !== data.run;
  return { edits: carriedOver ? carryOver(data, saved) : { decided, reviewed, names }, carriedOver };
}

/** Keeps every decision, and lets each stand for the new proposal that is the same sound. */
function carryOver(data: ReviewData, saved: Saved): Edits {
  const currentId = (id: string): string => data.people.find(({ aliases }) => aliases?.includes(id))?.id ?? id;
  const isMixed = data.voices.every(({ person }) => person === undefined);
  const isSame = (proposal: Item, old: Credited): boolean =>
    overlap(proposal, old) > Math.max(duration(proposal), duration(old)) / 2 &&
    proposal.label === old.label &&
    (isMixed || old.participants.some((id) => proposal.participants.includes(currentId(id))));
  const open = proposalsOf(data.events);
  const decided = saved.decided.map((item, index) => {
    const place = open.findIndex(
      (proposal) => isSame(proposal, item) || (item.origin && isSame(proposal, item.origin)),
    );
    const [match] = place < 0 ? [] : open.splice(place, 1);
    const id = match?.id ?? `${saved.run}/${index}`;
    return { ...item, id, participants: [...new Set(item.participants.map(currentId))] };
  });
  // A name from this run's options is newer than one from the page.
  const named = data.people.filter(({ name, aliases }) => !aliases?.includes(name)).map(({ id }) => id);
  const names = saved.names
    .map(({ id, name }) => ({ id: currentId(id), name }))
    .filter(({ id }) => !named.includes(id));
  const known = new Set([...data.people, ...names].map(({ id }) => id));
  const missing = new Set(decided.flatMap(({ participants }) => participants.filter((id) => !known.has(id))));
  return {
    decided,
    reviewed: saved.settled,
    names: [...names, ...[...missing].map((id) => ({ id, name: id }))],
  };
}
