import { FRAME_RATE, frameAt } from '../../../core/frames.js';
import { duration, type Interval, type Seconds, union } from '../../../core/interval.js';
import { notify } from './dom.js';
import { type Item, withoutSpans } from './edits.js';
import { creditIn, isInLane, type Lane, seenTogether } from './people.js';
import type { Player } from './player.js';
import type { Review } from './review.js';
import type { Timeline } from './timeline.js';
import { clock } from './words.js';

/** Played before and after an event. */
const CONTEXT: Seconds = 0.4;
const SHORTEST: Seconds = 0.02;
const ADDED_LENGTH: Seconds = 0.5;

/** A span on the frame grid, inside the recording, and not empty. */
export function tidied({ start, end }: Interval, whole: Interval): Interval {
  const onGrid = (time: Seconds): Seconds => frameAt(time, FRAME_RATE) / FRAME_RATE;
  const from = Math.max(0, onGrid(Math.min(start, whole.end - SHORTEST)));
  return { start: from, end: Math.min(whole.end, onGrid(Math.max(end, from + SHORTEST))) };
}

/** A span moved in time as far as the recording allows. */
export function shifted({ start, end }: Interval, by: Seconds, whole: Interval): Interval {
  const step = Math.max(-start, Math.min(by, whole.end - end));
  return { start: start + step, end: end + step };
}

/** All that keys, buttons and the pointer can do. Correcting an event accepts it. */
export class Actions {
  constructor(
    readonly review: Review,
    readonly player: Player,
    readonly timeline: Timeline,
  ) {}

  /** Selects an event, brings it into view and plays it. */
  visit(item: Item, lane: number = this.laneOf(item)): void {
    this.review.select({ id: item.id, lane });
    this.timeline.reveal(item, lane);
    this.replay();
  }

  replay(): void {
    const { selected, selection } = this.review;
    if (selected) this.player.play({ start: selected.start - CONTEXT, end: selected.end + CONTEXT });
    else if (selection.span) this.player.play(selection.span);
  }

  /** Visits the nearest event after or before the selected one, or the playhead. The search wraps round. */
  step(direction: 1 | -1, among: 'undecided' | 'all'): void {
    const { selected, items } = this.review;
    const ordered = direction > 0 ? items : items.toReversed();
    const isAhead = ({ start }: Item): boolean => (start - this.player.time) * direction >= 0;
    const from = selected ? ordered.indexOf(selected) + 1 : Math.max(0, ordered.findIndex(isAhead));
    const next = [...ordered.slice(from), ...ordered.slice(0, from)].find(
      ({ status }) => among === 'all' || status === among,
    );
    if (next) this.visit(next);
  }

  /** Decides the selected event and goes on to the next. */
  judge(status: 'accepted' | 'rejected'): void {
    const { selected } = this.review;
    if (!selected) return;
    this.review.decide({ ...selected, status });
    this.step(1, 'undecided');
  }

  reopen(): void {
    const { selected } = this.review;
    if (selected && selected.status !== 'undecided') this.review.decide({ ...selected, status: 'undecided' });
  }

  correct(change: (item: Item) => Partial<Item>): void {
    const { selected, whole } = this.review;
    if (!selected) return;
    const item = { ...selected, ...change(selected) };
    this.review.decide({ ...item, ...tidied(item, whole), status: 'accepted' });
  }

  /** Gives the selected event a class, or adds an event of it over the selected time. */
  label(label: string | undefined): void {
    if (label === undefined) return;
    if (this.review.selection.span) this.add(label);
    else this.correct(() => ({ label }));
  }

  add(label: string = this.review.labels[0]!): void {
    const { review, player } = this;
    const { lane, span = { start: player.time, end: player.time + ADDED_LENGTH } } = review.selection;
    const id = `added/${crypto.getRandomValues(new Uint32Array(2)).join('')}`;
    const participants = creditIn(review.lanes[lane]!, span);
    review.decide({ id, ...tidied(span, review.whole), label, participants, status: 'accepted' });
    review.select({ id, lane });
  }

  /** Credits the selected event to the lane above or below alone. */
  recredit(direction: 1 | -1): void {
    const { lanes, selection, selected } = this.review;
    const lane = (selection.lane + direction + lanes.length) % lanes.length;
    this.correct((item) => ({ participants: creditIn(lanes[lane]!, item) }));
    this.review.select({ ...selection, lane });
    this.timeline.reveal(selected ?? this.timeline.view, lane);
  }

  /** Adds a person to those who made the selected event, or takes them out. */
  toggleCredit(lane: Lane): void {
    this.correct((item) => ({
      participants: isInLane(item, lane)
        ? item.participants.filter((id) => !lane.members.some((member) => member.id === id))
        : [...item.participants, ...creditIn(lane, item)],
    }));
    const { selected } = this.review;
    if (selected) this.review.select({ id: selected.id, lane: this.laneOf(selected) });
  }

  /** Marks the selected time, or else all that is in view. */
  mark(reviewed: boolean): void {
    const { edits, selection, whole } = this.review;
    const { start, end } = selection.span ?? this.timeline.view;
    const spans = [{ start, end }];
    this.review.edit({
      reviewed: reviewed ? union([...edits.reviewed, ...spans]) : withoutSpans(whole, edits.reviewed, spans),
    });
  }

  travel(direction: 'undo' | 'redo'): void {
    this.review.travel(direction);
    const { selected, selection } = this.review;
    if (selected) this.timeline.reveal(selected, selection.lane);
  }

  /** Zooms on the selected event or the playhead, if that is in view. */
  zoom(factor: number): void {
    const { view } = this.timeline;
    const focus = this.review.selected?.start ?? this.player.time;
    view.zoom(factor, focus >= view.start && focus <= view.end ? focus : view.start + duration(view) / 2);
  }

  /** An empty name gives each member its own again. Another lane's name merges the two, unless they are seen together. */
  rename(lane: Lane, name: string): boolean {
    const { review } = this;
    const namesake = review.lanes.find((other) => other !== lane && other.members.length > 0 && other.name === name);
    const time = namesake && seenTogether(lane, namesake);
    if (time !== undefined) {
      notify(`${lane.name} and ${name} are on screen together at ${clock(time)}, so they cannot be one person.`);
      return false;
    }
    const others = review.edits.names.filter(({ id }) => !lane.members.some((member) => member.id === id));
    review.edit({
      names: [...others, ...lane.members.map((member) => ({ id: member.id, name: name || member.name }))],
    });
    return true;
  }

  addPerson(): void {
    const { lanes, edits } = this.review;
    const taken = new Set(lanes.flatMap(({ name, members }) => [name, ...members.map(({ id }) => id)]));
    let number = lanes.length;
    while (taken.has(`Person ${number}`)) number++;
    this.review.edit({ names: [...edits.names, { id: `Person ${number}`, name: `Person ${number}` }] });
  }

  private laneOf(item: Item): number {
    return this.review.lanes.findIndex((lane) => isInLane(item, lane));
  }
}
