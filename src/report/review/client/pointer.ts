import { duration } from '../../../core/interval.js';
import { type Actions, shifted, tidied } from './actions.js';
import { byId } from './dom.js';
import type { Item } from './edits.js';
import { OVERVIEW } from './paint.js';
import { creditIn } from './people.js';

/** Pixels: how near an edge takes hold of it, and how far a press may slip and still be a click. */
const REACH = 4;

interface Grip {
  readonly item: Item;
  readonly part: 'start' | 'end' | 'body';
}

/** The event under the pointer. Of several, the shortest, which could not be reached otherwise. */
function gripAt({ review, timeline }: Actions, { offsetX: x, offsetY: y }: MouseEvent): Grip | undefined {
  const { view } = timeline;
  const [item] = review.laneItems[timeline.laneAt(y)]!.filter(
    ({ start, end }) => view.xOf(start) - REACH <= x && x <= view.xOf(end) + REACH,
  ).sort((a, b) => duration(a) - duration(b));
  if (!item) return undefined;
  const [left, right] = [view.xOf(item.start), view.xOf(item.end)];
  if (right - left < 3 * REACH) return { item, part: 'body' };
  return { item, part: x < left + REACH ? 'start' : x > right - REACH ? 'end' : 'body' };
}

/** Follows a press until it is let go. `release` learns whether it was a drag. */
function follow(press: PointerEvent, drag: (event: PointerEvent) => void, release: (dragged: boolean) => void): void {
  const target = press.target as HTMLElement;
  const listening = new AbortController();
  let dragged = false;
  const move = (event: PointerEvent): void => {
    dragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > REACH;
    if (dragged) drag(event);
  };
  const end = (): void => {
    listening.abort();
    release(dragged);
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener('pointermove', move, listening);
  target.addEventListener('lostpointercapture', end, listening);
}

function dragItem(actions: Actions, press: PointerEvent, { item, part }: Grip): void {
  const { review, timeline } = actions;
  const { view } = timeline;
  const home = timeline.laneAt(press.offsetY);
  const origin = view.timeAt(press.offsetX);
  const drag = (event: PointerEvent): void => {
    const lane = part === 'body' ? timeline.laneAt(event.offsetY) : home;
    // An event that goes to another person keeps its time.
    const by = lane === home ? view.timeAt(event.offsetX) - origin : 0;
    const span = {
      body: shifted(item, by, review.whole),
      start: { start: Math.min(item.start + by, item.end), end: item.end },
      end: { start: item.start, end: item.end + by },
    }[part];
    const participants = lane === home ? item.participants : creditIn(review.lanes[lane]!, span);
    timeline.dragged = { ...item, ...tidied(span, review.whole), participants };
    review.select({ id: item.id, lane });
  };
  follow(press, drag, () => {
    const { dragged } = timeline;
    timeline.dragged = undefined;
    if (dragged) actions.correct(() => dragged);
    else actions.visit(item, home);
  });
}

function dragSpan({ review, timeline, player }: Actions, press: PointerEvent): void {
  const lane = timeline.laneAt(press.offsetY);
  const origin = timeline.view.timeAt(press.offsetX);
  const drag = (event: PointerEvent): void => {
    const time = timeline.view.timeAt(event.offsetX);
    review.select({ lane, span: tidied({ start: Math.min(origin, time), end: Math.max(origin, time) }, review.whole) });
  };
  follow(press, drag, (dragged) => {
    if (dragged) return;
    review.select({ lane });
    player.play({ start: origin, end: Number.POSITIVE_INFINITY });
  });
}

/** The overview scrolls the view. The times below it move the playhead, and leave the selection as it is. */
function dragRuler({ timeline: { view }, player }: Actions, press: PointerEvent): void {
  const inOverview = press.offsetY < OVERVIEW;
  const go = ({ offsetX }: PointerEvent): void => {
    if (inOverview) view.show((offsetX / view.width) * view.whole.end - duration(view) / 2);
    else player.seek(view.timeAt(offsetX));
  };
  go(press);
  follow(press, go, () => {});
}

export function setUpPointer(actions: Actions): void {
  const { canvas, view } = actions.timeline;
  const ruler = byId('ruler');
  canvas.onpointerdown = (press) => {
    if (press.button !== 0) return;
    const grip = gripAt(actions, press);
    if (grip) dragItem(actions, press, grip);
    else dragSpan(actions, press);
  };
  canvas.onpointermove = (event) => {
    if (event.buttons !== 0) return;
    const part = gripAt(actions, event)?.part;
    canvas.style.cursor = part === 'body' ? 'pointer' : part ? 'ew-resize' : 'text';
  };
  ruler.onpointerdown = (press) => dragRuler(actions, press);
  const wheel = (event: WheelEvent): void => {
    const { deltaX, deltaY, shiftKey, ctrlKey, metaKey } = event;
    const scroller = byId('scroller');
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) view.show(view.timeAt(deltaX || deltaY));
    else if (ctrlKey || metaKey || event.target === ruler || scroller.scrollHeight <= scroller.clientHeight)
      view.zoom(Math.exp(-deltaY / 250), view.timeAt(event.offsetX));
    else return;
    event.preventDefault();
  };
  for (const target of [canvas, ruler]) target.addEventListener('wheel', wheel, { passive: false });
}
