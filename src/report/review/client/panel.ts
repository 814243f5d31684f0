import { sum } from '../../../core/collections.js';
import { duration, type Interval } from '../../../core/interval.js';
import type { Actions } from './actions.js';
import { byId, element, tinted } from './dom.js';
import type { Item } from './edits.js';
import { isInLane, type Lane, namingOptions, timePresent } from './people.js';
import type { Review } from './review.js';
import { clock } from './words.js';

export function portrait({ name, members }: Lane): HTMLElement {
  const src = members.find(({ face }) => face?.thumbnail)?.face?.thumbnail;
  if (src) return element('img', { className: 'portrait', src, alt: '' });
  return element('span', { className: 'portrait' }, members.length > 0 ? [...name][0] : '?');
}

export function progressText({ items, unreviewed, whole }: Review): string {
  const decided = items.filter(({ status }) => status !== 'undecided').length;
  const reviewed = Math.max(0, whole.end - sum(unreviewed.map(duration)));
  return `${decided} of ${items.length} events decided · ${clock(reviewed)} of ${clock(whole.end)} reviewed`;
}

function button(text: string, onclick: () => void, pressed?: boolean): HTMLButtonElement {
  return element('button', { onclick, ariaPressed: pressed === undefined ? null : `${pressed}` }, text);
}

function bar(...children: readonly HTMLElement[]): HTMLElement {
  return element('div', { className: 'bar' }, ...children);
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
  const people = actions.review.lanes.filter(({ members }) => members.length > 0);
  return [
    heading(item.label, item, item.origin ? `score ${item.origin.score.toFixed(2)}` : 'added'),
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

function nameCell(actions: Actions, lane: Lane): HTMLElement {
  if (lane.members.length === 0) return bar(portrait(lane), element('span', { className: 'muted' }, lane.name));
  const input = element('input', { value: lane.name, ariaLabel: `Name of ${lane.name}`, spellcheck: false });
  input.onkeydown = ({ key }) => {
    if (key === 'Escape') input.value = lane.name;
    if (key === 'Enter' || key === 'Escape') input.blur();
  };
  input.onchange = () => {
    if (!actions.rename(lane, input.value.trim())) input.value = lane.name;
  };
  return bar(portrait(lane), input);
}

/** Rejected events are not counted. */
function countCells(review: Review, index: number): HTMLElement[] {
  const minutes = timePresent(review.lanes[index]!, review.whole) / 60;
  return review.labels.map((label) => {
    const count = review.laneItems[index]!.filter((item) => item.label === label && item.status !== 'rejected').length;
    return element(
      'td',
      {},
      element('b', {}, `${count}`),
      ' ',
      element('small', {}, (count / minutes || 0).toFixed(1)),
    );
  });
}

/** The card of what is selected, the table of people, and the progress in the header. */
export function setUpPanel(actions: Actions): void {
  const { review } = actions;
  const showSelection = (): void => {
    const { selected, selection } = review;
    const card = selected
      ? itemCard(actions, selected)
      : selection.span
        ? spanCard(actions, selection.span)
        : idleCard(actions);
    byId('event').replaceChildren(...card);
  };
  const showPeople = (): void => {
    const headings = review.labels.map((label) => tinted(element('th', {}, label), review.colourOf(label)));
    const rows = review.lanes.map((lane, index) =>
      element('tr', {}, element('td', {}, nameCell(actions, lane)), ...countCells(review, index)),
    );
    byId('counts').replaceChildren(element('tr', {}, element('td', {}), ...headings), ...rows);
    byId('options').textContent = namingOptions(review.lanes, review.data);
    byId('naming').hidden = byId('options').textContent === '';
  };
  const showProgress = (): void => {
    byId('progress').textContent = progressText(review);
    for (const direction of ['undo', 'redo'] as const)
      byId<HTMLButtonElement>(direction).disabled = review.history[direction].length === 0;
  };
  review.on(['selection'], showSelection);
  // A name takes effect as its field loses the focus. The table is rebuilt after that, and gives the focus back.
  review.on(['items'], () =>
    setTimeout(() => {
      const fields = (): HTMLElement[] => [...byId('counts').querySelectorAll('input')];
      const focused = fields().indexOf(document.activeElement as HTMLElement);
      showPeople();
      (fields()[focused] as HTMLInputElement | undefined)?.select();
    }),
  );
  review.on(['reviewed'], showProgress);
  byId('add-person').onclick = () => actions.addPerson();
  for (const show of [showSelection, showPeople, showProgress]) show();
}
