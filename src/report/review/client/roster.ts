import type { Actions } from './actions.js';
import { bar, byId, element, tinted } from './dom.js';
import { type Lane, namingOptions, timePresent } from './people.js';
import type { Review } from './review.js';

export function portrait({ name, members }: Lane): HTMLElement {
  const src = members.find(({ face }) => face?.thumbnail)?.face?.thumbnail;
  if (src) return element('img', { className: 'portrait', src, alt: '' });
  return element('span', { className: 'portrait' }, members.length > 0 ? [...name][0] : '?');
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

/** The table of people, with their names, counts and rates. */
export function setUpRoster(actions: Actions): void {
  const { review } = actions;
  const table = byId<HTMLTableElement>('counts');
  const showCounts = (): void => {
    const headings = review.labels.map((label) => tinted(element('th', {}, label), review.colourOf(label)));
    [...table.rows].forEach((row, index) => {
      while (row.cells.length > 1) row.deleteCell(1);
      row.append(...(index === 0 ? headings : countCells(review, index - 1)));
    });
  };
  const showPeople = (): void => {
    const fields = (): HTMLInputElement[] => [...table.querySelectorAll('input')];
    const focused = fields().indexOf(document.activeElement as HTMLInputElement);
    const rows = review.lanes.map((lane) => element('tr', {}, element('td', {}, nameCell(actions, lane))));
    table.replaceChildren(element('tr', {}, element('th', {})), ...rows);
    showCounts();
    fields()[focused]?.select();
    byId('options').textContent = namingOptions(review.lanes);
    byId('naming').hidden = byId('options').textContent === '';
  };
  // A name takes effect as its field loses the focus. The table waits for that, so that Tab reaches the next field.
  review.on(['people'], () => setTimeout(showPeople));
  review.on(['items'], () => setTimeout(showCounts));
  byId('add-person').onclick = () => actions.addPerson();
  showPeople();
}
