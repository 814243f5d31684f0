import type { LabelledInterval, VocalEvent } from '../../../core/events.js';
import { byTime, type Interval, subtract, union } from '../../../core/interval.js';

/** An event with the ids of those who made it. */
export interface Credited extends LabelledInterval {
  readonly participants: readonly string[];
}

/** An event as it stands in the review. */
export interface Item extends Credited {
  readonly id: string;
  readonly status: 'undecided' | 'accepted' | 'rejected';
  /** The event as it was detected; absent for one that was added. */
  readonly origin?: VocalEvent;
}

/** All that a person has done. Decided events are held whole, so they outlast the detection that proposed them. */
export interface Edits {
  readonly decided: readonly Item[];
  /** Time that was played through or marked. */
  readonly reviewed: readonly Interval[];
  /** An id that the detection lacks is a person who was added. */
  readonly names: readonly { readonly id: string; readonly name: string }[];
}

export const NO_EDITS: Edits = { decided: [], reviewed: [], names: [] };

/** The detected events before any decision. */
export function proposalsOf(events: readonly VocalEvent[]): Item[] {
  return events.map((event) => {
    const { start, end, label, participants } = event;
    const id = JSON.stringify([start, end, label, participants]);
    return { id, start, end, label, participants, status: 'undecided', origin: event };
  });
}

/** The decided events and the proposals that are still open, by time. */
export function itemsOf(proposals: readonly Item[], decided: readonly Item[]): Item[] {
  const taken = new Set(decided.map(({ id }) => id));
  return [...decided, ...proposals.filter(({ id }) => !taken.has(id))].sort(byTime);
}

/** The time that nobody has vouched for: neither reviewed nor under a decided event, or else under an undecided one. */
export function unreviewedTime(whole: Interval, reviewed: readonly Interval[], items: readonly Item[]): Interval[] {
  const decided = items.filter(({ status }) => status !== 'undecided');
  const undecided = items.filter(({ status }) => status === 'undecided');
  return union([...subtract(whole, [...reviewed, ...decided]), ...undecided]);
}

/** Some spans without the time that others cover. */
export function withoutSpans(whole: Interval, spans: readonly Interval[], holes: readonly Interval[]): Interval[] {
  return subtract(whole, [...subtract(whole, spans), ...holes]);
}
