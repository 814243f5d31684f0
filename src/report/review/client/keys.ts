import type { Seconds } from '../../../core/interval.js';
import { type Actions, shifted } from './actions.js';
import { byId, element } from './dom.js';

const NUDGE: Seconds = 0.02;
const SKIP: Seconds = 2;
const ZOOM = 1.6;
const KEY_NAMES: Readonly<Record<string, string>> = {
  ' ': 'Space',
  ArrowLeft: '←',
  ArrowRight: '→',
  ArrowUp: '↑',
  ArrowDown: '↓',
  Escape: 'Esc',
  '=': '+',
};

/** A line of the guide: what it says, and what each of its keys does. */
type Binding = readonly [help: string, keys: Readonly<Record<string, () => void>>];

function bindingsOf(actions: Actions): Binding[] {
  const { review, player, timeline } = actions;
  const move = (sign: number): void => {
    if (review.selected) actions.correct((item) => shifted(item, sign * NUDGE, review.whole));
    else player.seek(player.time + sign * SKIP);
    if (!review.selected) timeline.view.reveal({ start: player.time, end: player.time });
  };
  const stretch = (sign: number): void => actions.correct(({ end }) => ({ end: end + sign * NUDGE }));
  const digits = review.labels
    .slice(0, 9)
    .map((label, index) => [`${index + 1}`, (): void => actions.label(label)] as const);
  return [
    ['next, previous undecided', { N: () => actions.step(1, 'undecided'), P: () => actions.step(-1, 'undecided') }],
    ['accept, reject', { A: () => actions.judge('accepted'), R: () => actions.judge('rejected') }],
    ['relabel', Object.fromEntries(digits)],
    ['credit another', { '↑': () => actions.recredit(-1), '↓': () => actions.recredit(1) }],
    ['move event, or skip', { '←': () => move(-1), '→': () => move(1) }],
    ['shorten, lengthen', { '⇧←': () => stretch(-1), '⇧→': () => stretch(1) }],
    [
      'start, end at playhead',
      {
        I: () => actions.correct(({ start, end }) => ({ start: player.time < end ? player.time : start })),
        O: () => actions.correct(({ start, end }) => ({ end: player.time > start ? player.time : end })),
      },
    ],
    ['add an event', { E: () => actions.add() }],
    ['undecide, or delete', { U: () => actions.reopen() }],
    ['mark reviewed, unmark', { M: () => actions.mark(true), '⇧M': () => actions.mark(false) }],
    ['undo, redo', { Z: () => actions.travel('undo'), '⇧Z': () => actions.travel('redo') }],
    ['play, pause', { Space: () => player.toggle() }],
    ['play the selection', { Enter: () => actions.replay() }],
    ['previous, next event', { J: () => actions.step(-1, 'all'), K: () => actions.step(1, 'all') }],
    ['zoom', { '+': () => actions.zoom(ZOOM), '-': () => actions.zoom(1 / ZOOM) }],
    ['show all', { 0: () => actions.zoom(0) }],
    ['select nothing', { Esc: () => review.select({ lane: review.selection.lane }) }],
  ];
}

/** A key's name in the guide. Shift is named only where it does not make the character. */
function nameOf({ key, shiftKey }: KeyboardEvent): string {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && /^[A-Z←→]$/.test(name) ? `⇧${name}` : name;
}

/** Whether the key belongs to a field, the dialog, a button reached by Tab, or the browser. */
function isTaken(event: KeyboardEvent): boolean {
  const target = event.target as Element;
  if (target.closest('dialog, select, input:not([type=checkbox])')) return true;
  if (target.matches('button, input') && [' ', 'Enter'].includes(event.key)) return true;
  return event.altKey || ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() !== 'z');
}

export function setUpKeys(actions: Actions): void {
  const bindings = bindingsOf(actions);
  const handlers = new Map(bindings.flatMap(([, keys]) => Object.entries(keys)));
  const pointer = [
    ['click', 'play'],
    ['drag', 'move or resize an event, or select time'],
    ['Ctrl wheel', 'zoom'],
    ['⇧ wheel', 'scroll in time'],
  ];
  byId('guide').append(
    ...bindings.flatMap(([help, keys]) => [
      element('dt', {}, ...Object.keys(keys).flatMap((key) => [' ', element('kbd', {}, key)])),
      element('dd', {}, help),
    ]),
    ...pointer.flatMap(([gesture, help]) => [element('dt', { className: 'muted' }, gesture), element('dd', {}, help)]),
  );
  addEventListener('keydown', (event) => {
    const name = nameOf(event);
    if (!handlers.has(name) || isTaken(event)) return;
    event.preventDefault();
    // A key held down must not decide events that nobody has heard.
    if (!event.repeat || !/^([AER]|Space)$/.test(name)) handlers.get(name)!();
  });
  byId('toggle-keys').onclick = () => byId('keys').toggleAttribute('hidden');
  // A clicked control gives the keys back, so that Space plays instead of pressing it again.
  addEventListener('click', ({ target, detail }) => {
    if (detail > 0)
      (target as Element).closest<HTMLElement>('header button, main button, #tools button, [type=checkbox]')?.blur();
  });
  for (const [id, key] of Object.entries({ 'zoom-in': '+', 'zoom-out': '-', 'zoom-all': '0', undo: 'Z', redo: '⇧Z' }))
    byId(id).onclick = handlers.get(key)!;
}
