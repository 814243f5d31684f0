import { sum } from '../../../core/collections.js';
import { duration, type Interval, overlap } from '../../../core/interval.js';
import type { Actions } from './actions.js';
import { bar, byId, element, tinted } from './dom.js';
import type { Item } from './edits.js';
import { isInLane, type Lane } from './people.js';
import type { Review } from './review.js';
import { clock } from './words.js';

export function progressText({ items, unreviewed, whole }: Review): string {
  const decided = items.filter(({ status }) => status !== 'undecided').length;
  const reviewed = Math.max(0, whole.end - sum(unreviewed.map(duration)));
  return `${decided} of ${items.length} events decided · ${clock(reviewed)} of ${clock(whole.end)} reviewed`;
}

function button(text: string, onclick: () => void, pressed?: boolean): HTMLButtonElement {
  return element('button', { onclick, ariaPressed: pressed === undefined ? null : `${pressed}` }, text);
}

function heading(title: string, span: Interval, ...details: readonly string[]): HTMLElement {
  const facts = [`${clock(span.start, 2)}, for ${duration(span).toFixed(2)} s`, ...details];
  return element('h2', {}, `${title} `, element('small', {}, facts.join(' · ')));
}

function labelButtons(actions: Actions, current?: string): HTMLElement[] {
  const { review } = actions;
  return review.labels.map((label) =>
    tinted(
      button(label, () => actions.label(label), label === current),
      review.colourOf(label),
    ),
  );
}

function itemCard(actions: Actions, item: Item): HTMLElement[] {
  const isPresent = ({ visible, voice }: Lane): boolean =>
    !visible || voice?.person !== undefined || visible.some((span) => overlap(span, item) > 0);
  const people = actions.review.lanes.filter(
    (lane) => lane.members.length > 0 && (isInLane(item, lane) || isPresent(lane)),
  );
  const makers = people.filter((lane) => isInLane(item, lane)).map(({ name }) => name);
  return [
    heading(
      makers.length > 0 ? `${makers.join(', ')}: ${item.label}` : item.label,
      item,
      item.origin ? `score ${item.origin.score.toFixed(2)}` : 'added',
    ),
    bar(
      tinted(
        button('✓ Accept', () => actions.judge('accepted'), item.status === 'accepted'),
        'var(--good)',
      ),
      tinted(
        button('✕ Reject', () => actions.judge('rejected'), item.status === 'rejected'),
        'var(--muted)',
      ),
      button('Play again', () => actions.replay()),
    ),
    bar(...labelButtons(actions, item.label)),
    bar(...people.map((lane) => button(lane.name, () => actions.toggleCredit(lane), isInLane(item, lane)))),
  ];
}

function spanCard(actions: Actions, span: Interval): HTMLElement[] {
  return [
    heading('Selected time', span),
    bar(
      button('Play', () => actions.replay()),
      button('Mark reviewed', () => actions.mark(true)),
      button('Unmark', () => actions.mark(false)),
    ),
    bar(element('span', {}, 'Add'), ...labelButtons(actions)),
  ];
}

function idleCard(actions: Actions): HTMLElement[] {
  const open = actions.review.items.filter(({ status }) => status === 'undecided').length;
  const advice = 'To add a missed event, drag over its time in a lane. Time that you play counts as reviewed.';
  return [
    element('h2', {}, open > 0 ? `Undecided events: ${open}` : 'No event is undecided'),
    element('p', { className: 'muted' }, advice),
    open > 0
      ? button('Play the next undecided event', () => actions.step(1, 'undecided'))
      : button('Export…', () => byId('export').click()),
  ];
}

function cardOf(actions: Actions): HTMLElement[] {
  const { selected, selection } = actions.review;
  if (selected) return itemCard(actions, selected);
  return selection.span ? spanCard(actions, selection.span) : idleCard(actions);
}

/** The card of what is selected, and the progress in the header. */
export function setUpPanel(actions: Actions): void {
  const { review } = actions;
  const showSelection = (): void => byId('event').replaceChildren(...cardOf(actions));
  const showProgress = (): void => {
    byId('progress').textContent = progressText(review);
    for (const direction of ['undo', 'redo'] as const)
      byId<HTMLButtonElement>(direction).disabled = review.history[direction].length === 0;
  };
  review.on(['selection'], showSelection);
  review.on(['reviewed'], showProgress);
  showSelection();
  showProgress();
}
