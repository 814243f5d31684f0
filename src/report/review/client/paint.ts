import { duration, type Interval, subtract } from '../../../core/interval.js';
import type { PageVoice } from '../data.js';
import type { Item } from './edits.js';
import type { Review } from './review.js';
import { curvesOf } from './unpack.js';
import type { View } from './view.js';
import { clock } from './words.js';

type Context = CanvasRenderingContext2D;

/** The height of the overview, at the top of the ruler. */
export const OVERVIEW = 22;
export const RULER = 58;

const COLOURS = {
  ink: '#1c2430',
  muted: '#5d6878',
  line: '#dde2ea',
  wave: '#aab4c4',
  good: '#2f9e63',
  accent: '#2457c5',
};
/** The share of a lane's height, from its foot, that a score of 1 fills. */
const SCORE_SHARE = 0.36;
const MARKS = { undecided: '', accepted: '✓ ', rejected: '✕ ' };
const TICKS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

function fillSpans(context: Context, view: View, spans: readonly Interval[], top: number, height: number): void {
  for (const { start, end } of spans) {
    if (end < view.start || start > view.end) continue;
    const [left, right] = [Math.max(0, view.xOf(start)), Math.min(view.width, view.xOf(end))];
    context.fillRect(left, top, right - left, height);
  }
}

/** A waveform over the scores, as columns of rectangles, which a canvas draws far faster than a jagged path. */
export function paintSound(context: Context, review: Review, view: View, voice: PageVoice, height: number): void {
  const [waveform, ...scores] = curvesOf(voice).map((curve) => curve.heights(view, Math.ceil(view.width)));
  context.fillStyle = COLOURS.wave;
  waveform!.forEach((level, x) => {
    const size = Math.max(1, level * (1 - SCORE_SHARE / 2) * (height - 8));
    context.fillRect(x, ((1 - SCORE_SHARE / 2) * height - size) / 2, 1, size);
  });
  scores.forEach((heights, index) => {
    context.fillStyle = review.colourOf(review.data.classes[index]!);
    context.globalAlpha = 0.6;
    heights.forEach((score, x) => {
      if (score > 0) context.fillRect(x, height - 1, 1, -score * SCORE_SHARE * height);
    });
  });
  context.globalAlpha = 1;
}

function paintItem(context: Context, view: View, item: Item, colour: string, height: number, selected: boolean): void {
  const left = Math.max(-8, view.xOf(item.start));
  const width = Math.max(2, Math.min(view.width + 8, view.xOf(item.end)) - left);
  const tint = item.status === 'rejected' ? '#8b95a5' : colour;
  context.fillStyle = context.strokeStyle = tint;
  if (width < 3 && !selected) {
    context.fillRect(left, 4, width, item.status === 'accepted' ? height - 9 : height / 2);
    return;
  }
  context.save();
  context.beginPath();
  context.roundRect(left, 4, width, height - 9, 4);
  context.globalAlpha = item.status === 'accepted' ? 0.36 : 0.13;
  context.fill();
  context.globalAlpha = 1;
  if (selected) Object.assign(context, { strokeStyle: COLOURS.ink, lineWidth: 3 });
  else if (item.status === 'undecided') context.setLineDash([4, 3]);
  context.stroke();
  context.clip();
  context.fillRect(left, 4, width, 16);
  context.fillStyle = '#fff';
  const text = [MARKS[item.status] + item.label, MARKS[item.status]].find(
    (candidate) => context.measureText(candidate).width < width - 4,
  );
  context.fillText(text ?? '', Math.max(0, left) + 4, 12.5);
  context.restore();
}

/** What lies over a lane's sound: time out of the picture, the selection and the events. `dragged` replaces its original. */
export function paintLane(
  context: Context,
  review: Review,
  view: View,
  index: number,
  height: number,
  dragged?: Item,
): void {
  const { selection } = review;
  const { visible } = review.lanes[index]!;
  context.fillStyle = '#eceff4d8';
  if (visible) fillSpans(context, view, subtract(view, visible), 0, height);
  context.fillStyle = `${COLOURS.accent}${selection.lane === index ? '38' : '14'}`;
  if (selection.span) fillSpans(context, view, [selection.span], 0, height);
  const isShown = ({ start, end, id }: Item): boolean => end > view.start && start < view.end && id !== dragged?.id;
  const items = [
    ...review.laneItems[index]!.filter(isShown),
    ...(dragged && selection.lane === index ? [dragged] : []),
  ];
  for (const item of items)
    paintItem(context, view, item, review.colourOf(item.label), height, item.id === selection.id);
  context.fillStyle = COLOURS.line;
  context.fillRect(0, height - 1, view.width, 1);
}

/** The whole call with its events and the part in view; below it the times in view, and which of them are reviewed. */
export function paintRuler(context: Context, review: Review, view: View): void {
  const reviewed = subtract(review.whole, review.unreviewed);
  const scale = view.width / review.whole.end;
  context.fillStyle = '#f4f6f9';
  context.fillRect(0, 0, view.width, OVERVIEW);
  let [lastX, lastLabel] = [-1, ''];
  for (const { start, end, label, status } of review.items) {
    const x = Math.round(start * scale);
    if (status === 'rejected' || x === lastX) continue;
    if (label !== lastLabel) context.fillStyle = review.colourOf(label);
    context.fillRect(x, 6, Math.max(1, (end - start) * scale), 8);
    [lastX, lastLabel] = [x, label];
  }
  context.fillStyle = COLOURS.good;
  for (const span of reviewed) context.fillRect(span.start * scale, OVERVIEW - 5, duration(span) * scale, 4);
  fillSpans(context, view, reviewed, RULER - 7, 7);
  Object.assign(context, { fillStyle: `${COLOURS.accent}1c`, strokeStyle: COLOURS.accent });
  const frame = [view.start * scale + 0.5, 0.5, Math.max(3, duration(view) * scale - 1), OVERVIEW - 1] as const;
  context.fillRect(...frame);
  context.strokeRect(...frame);

  const step = TICKS.find((tick) => (tick / duration(view)) * view.width >= 80) ?? TICKS.at(-1)!;
  context.fillStyle = COLOURS.muted;
  for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
    const x = Math.round(view.xOf(tick * step));
    context.fillRect(x, OVERVIEW + 10, 1, 18);
    context.fillText(clock(tick * step, step < 0.1 ? 2 : Number(step < 1)), x + 5, OVERVIEW + 16);
  }
}
