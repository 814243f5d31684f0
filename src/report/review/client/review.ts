import { distinct } from '../../../core/collections.js';
import { type Interval, union } from '../../../core/interval.js';
import { classColour } from '../../colours.js';
import type { ReviewData } from '../data.js';
import { type Edits, type Item, itemsOf, NO_EDITS, proposalsOf, unreviewedTime } from './edits.js';
import { isInLane, type Lane, lanesOf } from './people.js';

export type Topic = 'items' | 'people' | 'reviewed' | 'selection';

/** What the keys act on: an event, a stretch of time, or only a lane. */
export interface Selection {
  readonly lane: number;
  readonly id?: string;
  readonly span?: Interval;
}

/** Pieces of played time that lie closer than this are one. */
const PLAYED_GAP = 0.05;

/** The state of a review, with its history. Views listen for the topics that they show. */
export class Review {
  readonly whole: Interval;
  edits: Edits = NO_EDITS;
  selection: Selection = { lane: 0 };
  items: readonly Item[] = [];
  lanes: readonly Lane[] = [];
  /** The items of each lane. */
  laneItems: readonly (readonly Item[])[] = [];
  /** The model's classes, then any that only earlier edits have. */
  labels: readonly string[] = [];
  unreviewed: readonly Interval[] = [];
  /** Each step holds only what it changed, so that undoing a decision keeps the time that was played since. */
  readonly history: Record<'undo' | 'redo', { edits: Partial<Edits>; selection: Selection }[]> = { undo: [], redo: [] };
  private readonly proposals: readonly Item[];
  private readonly listeners: { topics: readonly Topic[]; listener: () => void }[] = [];

  constructor(readonly data: ReviewData) {
    this.whole = { start: 0, end: data.duration };
    this.proposals = proposalsOf(data.events);
    this.apply(NO_EDITS);
  }

  get selected(): Item | undefined {
    return this.items.find(({ id }) => id === this.selection.id);
  }

  colourOf(label: string): string {
    return classColour(label, this.labels);
  }

  on(topics: readonly Topic[], listener: () => void): void {
    this.listeners.push({ topics, listener });
  }

  select(selection: Selection): void {
    this.selection = selection;
    this.announce(['selection']);
  }

  /** A change that can be undone. */
  edit(change: Partial<Edits>): void {
    this.history.redo = [];
    this.remember('undo', change);
    this.apply(change);
  }

  /** Stores an event as it is given. An undecided one goes back to how it was detected, or away if it was added. */
  decide(item: Item): void {
    const others = this.edits.decided.filter(({ id }) => id !== item.id);
    this.edit({ decided: item.status === 'undecided' ? others : [...others, item] });
  }

  played(span: Interval): void {
    const { reviewed } = this.edits;
    if (reviewed.some(({ start, end }) => start <= span.start && span.end <= end)) return;
    this.apply({ reviewed: union([...reviewed, span], PLAYED_GAP) });
  }

  travel(direction: 'undo' | 'redo'): void {
    const step = this.history[direction].pop();
    if (!step) return;
    this.remember(direction === 'undo' ? 'redo' : 'undo', step.edits);
    this.selection = step.selection;
    this.apply(step.edits);
  }

  /** Takes over edits that were made elsewhere. */
  reset(edits: Edits): void {
    Object.assign(this.history, { undo: [], redo: [] });
    this.apply(edits);
  }

  private remember(stack: 'undo' | 'redo', change: Partial<Edits>): void {
    const edits = Object.fromEntries(Object.entries(this.edits).filter(([key]) => key in change));
    this.history[stack].push({ edits, selection: this.selection });
  }

  private apply(change: Partial<Edits>): void {
    this.edits = { ...this.edits, ...change };
    const { decided, names, reviewed } = this.edits;
    const topics: Topic[] = ['reviewed'];
    if (change.names) {
      this.lanes = lanesOf(this.data, names);
      this.selection = { ...this.selection, lane: Math.min(this.selection.lane, this.lanes.length - 1) };
      topics.push('people');
    }
    if (change.names || change.decided) {
      this.items = itemsOf(this.proposals, decided);
      this.laneItems = this.lanes.map((lane) => this.items.filter((item) => isInLane(item, lane)));
      this.labels = distinct([...this.data.classes, ...decided.map(({ label }) => label)]);
      topics.push('items', 'selection');
    }
    this.unreviewed = unreviewedTime(this.whole, reviewed, this.items);
    this.announce(topics);
  }

  private announce(changed: readonly Topic[]): void {
    for (const { topics, listener } of this.listeners) if (topics.some((topic) => changed.includes(topic))) listener();
  }
}
