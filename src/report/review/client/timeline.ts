import type { Interval } from '../../../core/interval.js';
import type { PageVoice } from '../data.js';
import { byId, clearedContext, element, oncePerFrame } from './dom.js';
import type { Item } from './edits.js';
import { paintLane, paintRuler, paintSound, RULER } from './paint.js';
import type { Lane } from './people.js';
import type { Player } from './player.js';
import type { Review } from './review.js';
import { portrait } from './roster.js';
import { View } from './view.js';

/** Lanes share this much of the window's height, within limits in pixels. Further lanes scroll. */
const LANES = { share: 0.33, lowest: 48, highest: 210 };
/** A mix is shown faintly behind each person, since it is not theirs alone. */
const MIX_OPACITY = 0.4;

function headOf(lane: Lane, hasSound: boolean): HTMLElement {
  const ids = lane.members.flatMap(({ face }) => face?.ids ?? []).filter((id) => id !== lane.name);
  const sound = hasSound && lane.voice && (lane.voice.person === undefined ? 'mixed sound' : 'own sound');
  const details = element('small', {}, [ids.join(' '), sound].filter(Boolean).join(' · '));
  const who = element('span', { className: 'who' }, element('b', { title: lane.name }, lane.name), details);
  return element('div', { className: 'bar' }, portrait(lane), who);
}

/** The ruler and the lanes. Only what is in view is drawn, and the playhead moves without drawing. */
export class Timeline {
  readonly view: View;
  readonly canvas: HTMLCanvasElement = byId<HTMLCanvasElement>('lanes');
  /** An event as it would be if it were dropped now. */
  dragged: Item | undefined;
  readonly redraw: () => void = oncePerFrame(() => this.draw());
  private laneHeight = LANES.lowest;
  private readonly scroller = byId('scroller');
  /** Pictures of the sounds, good until the view changes. */
  private readonly sounds = new Map<PageVoice, { canvas: HTMLCanvasElement; shows: string }>();

  constructor(
    private readonly review: Review,
    private readonly player: Player,
  ) {
    this.view = new View(review.whole, this.redraw);
    this.scroller.onscroll = this.redraw;
    review.on(['items', 'selection'], this.redraw);
    review.on(['people'], () => this.layOut());
    review.on(
      ['reviewed'],
      oncePerFrame(() => this.drawRuler()),
    );
    addEventListener('resize', () => this.layOut());
    new ResizeObserver(this.redraw).observe(this.scroller);
    let previous = 0;
    player.onTime(() => {
      const { time } = player;
      // Follow the playhead out of the view, but do not pull back someone who is looking elsewhere.
      if (!player.video.paused && previous <= this.view.end && time > this.view.end)
        this.view.reveal({ start: time, end: time });
      previous = time;
      this.placePlayhead();
    });
    this.layOut();
  }

  /** The lane at a height in the canvas. */
  laneAt(y: number): number {
    const lane = Math.floor((y + this.scroller.scrollTop) / this.laneHeight);
    return Math.max(0, Math.min(lane, this.review.lanes.length - 1));
  }

  reveal(span: Interval, lane: number): void {
    this.view.reveal(span);
    byId('heads').children[lane]?.scrollIntoView({ block: 'nearest' });
  }

  private layOut(): void {
    const { lanes, data } = this.review;
    const fitting = Math.floor((innerHeight * LANES.share) / lanes.length);
    this.laneHeight = Math.max(LANES.lowest, Math.min(LANES.highest, fitting));
    byId('heads').style.setProperty('--lane', `${this.laneHeight}px`);
    byId('heads').replaceChildren(...lanes.map((lane) => headOf(lane, data.media.soundTracks > 0)));
    // The canvas must not hold the scroller at its former height.
    clearedContext(this.canvas, 0, 0);
    this.redraw();
  }

  private draw(): void {
    const { review, view, laneHeight } = this;
    const { clientWidth, clientHeight, scrollTop } = this.scroller;
    view.width = Math.max(1, clientWidth - byId('heads').offsetWidth);
    const context = clearedContext(this.canvas, view.width, clientHeight);
    for (let index = this.laneAt(0); index <= this.laneAt(clientHeight); index++) {
      const { voice, members } = review.lanes[index]!;
      context.save();
      context.translate(0, index * laneHeight - scrollTop);
      context.globalAlpha = voice?.person === undefined && members.length > 0 ? MIX_OPACITY : 1;
      if (voice) context.drawImage(this.pictureOf(voice), 0, 0, view.width, laneHeight);
      context.globalAlpha = 1;
      paintLane(context, review, view, index, laneHeight, this.dragged);
      context.restore();
    }
    this.drawRuler();
    this.placePlayhead();
  }

  private pictureOf(voice: PageVoice): HTMLCanvasElement {
    const { view, laneHeight } = this;
    const shows = [view.start, view.end, view.width, laneHeight, devicePixelRatio].join();
    const { canvas = element('canvas', {}), shows: shown } = this.sounds.get(voice) ?? {};
    if (shown !== shows)
      paintSound(clearedContext(canvas, view.width, laneHeight), this.review, view, voice, laneHeight);
    this.sounds.set(voice, { canvas, shows });
    return canvas;
  }

  private drawRuler(): void {
    paintRuler(clearedContext(byId<HTMLCanvasElement>('ruler'), this.view.width, RULER), this.review, this.view);
  }

  private placePlayhead(): void {
    const x = this.view.xOf(this.player.time);
    const playhead = byId('playhead');
    playhead.hidden = x < 0 || x > this.view.width;
    playhead.style.transform = `translateX(${x}px)`;
  }
}
