import type { Interval, Seconds } from '../../../core/interval.js';
import { byId, oncePerFrame } from './dom.js';
import type { Review } from './review.js';
import { Source } from './source.js';
import { clock } from './words.js';

/** Played time is stored this often. */
const STORE_EVERY: Seconds = 0.5;
/** A longer step between two paints was a jump, or was made while the page was out of sight. */
const LONGEST_STEP: Seconds = 1;

/** Plays the recording, and tells the review which time was heard. */
export class Player {
  readonly video: HTMLVideoElement = byId<HTMLVideoElement>('video');
  readonly source: Source;
  private readonly listeners: (() => void)[] = [];
  private stopAt: Seconds = Number.POSITIVE_INFINITY;
  /** Played, and not yet stored. */
  private heard: Interval | undefined;
  /** Stands in for the element's time while it has no recording. */
  private parked: Seconds = 0;
  private readonly tick = oncePerFrame(() => this.advance());

  constructor(private readonly review: Review) {
    const { video } = this;
    this.source = new Source(video, review.data, {
      onLeave: () => {
        this.parked = this.time;
      },
      onReady: () => this.moveTo(this.parked),
    });
    video.onplay = video.onpause = video.onseeked = this.tick;
    video.onclick = byId('play').onclick = () => this.toggle();
    const speed = byId<HTMLSelectElement>('speed');
    speed.onchange = () => {
      video.playbackRate = video.defaultPlaybackRate = Number(speed.value);
      speed.blur();
    };
    addEventListener('pagehide', () => this.store());
    this.tick();
  }

  get time(): Seconds {
    const { origin } = this.source;
    return origin === undefined ? this.parked : Math.max(0, this.video.currentTime - origin);
  }

  /** Calls back at each paint while the time changes. */
  onTime(listener: () => void): void {
    this.listeners.push(listener);
  }

  seek(time: Seconds): void {
    this.store();
    this.stopAt = Number.POSITIVE_INFINITY;
    this.moveTo(Math.max(0, Math.min(time, this.review.whole.end)));
  }

  play({ start, end }: Interval): void {
    this.seek(start);
    if (this.source.origin === undefined) return;
    this.stopAt = end;
    this.heard = { start: this.time, end: this.time };
    // A refusal is either a pause that came first, or an error that the advice already shows.
    this.video.play().catch(() => {});
  }

  pause(): void {
    this.video.pause();
    this.store();
  }

  toggle(): void {
    if (this.video.paused) this.play({ start: this.video.ended ? 0 : this.time, end: Number.POSITIVE_INFINITY });
    else this.pause();
  }

  private moveTo(time: Seconds): void {
    const { origin } = this.source;
    if (origin === undefined) this.parked = time;
    // Even a seek to the present time would decode again from the last key frame.
    else if (time !== this.time) this.video.currentTime = origin + time;
    this.tick();
  }

  private advance(): void {
    const { video, time } = this;
    if (time >= this.stopAt) video.pause();
    if (!video.seeking) this.listen(video.ended ? Math.max(time, this.review.whole.end) : time);
    if (!video.paused) this.tick();
    byId<HTMLButtonElement>('play').disabled = this.source.origin === undefined;
    byId('play').textContent = video.paused ? 'Play' : 'Pause';
    byId('clock').textContent = `${clock(time, 2)} / ${clock(this.review.whole.end)}`;
    for (const listener of this.listeners) listener();
  }

  private listen(time: Seconds): void {
    const { heard, video } = this;
    const follows = heard && time >= heard.end - 0.01 && time - heard.end < LONGEST_STEP;
    if (follows) this.heard = { start: heard.start, end: time };
    if (follows && !video.paused && time - heard.start < STORE_EVERY) return;
    if (follows && time - heard.start >= STORE_EVERY) this.source.checkSound();
    this.store();
    if (!video.paused) this.heard = { start: time, end: time };
  }

  private store(): void {
    const { heard, review } = this;
    this.heard = undefined;
    if (!heard || !this.source.isComplete || this.video.muted) return;
    const end = Math.min(heard.end, review.whole.end);
    if (end > heard.start) review.played({ start: heard.start, end });
  }
}
