import type { Interval, Seconds } from '../../../core/interval.js';
import { shellWord } from '../../../core/shell.js';
import type { PageMedia } from '../data.js';
import { byId, notify, oncePerFrame, onFileChosen } from './dom.js';
import type { Review } from './review.js';
import { clock, stemOf } from './words.js';

/** Played time is stored this often. */
const STORE_EVERY: Seconds = 0.5;
/** A longer step between two paints was a jump, or was made while the page was out of sight. */
const LONGEST_STEP: Seconds = 1;
/** A file whose length is further from the recording's is another recording. */
const LENGTH_TOLERANCE: Seconds = 2;

/** The command for a copy that browsers play, with all sound tracks mixed and on the same clock. */
function convertCommand({ folder, name, soundTracks, hasPicture }: PageMedia): string {
  const tracks = Array.from(
    { length: soundTracks },
    (_, track) => `[0:a:${track}]aresample=async=1:first_pts=0[a${track}]`,
  );
  const inputs = tracks.map((_, track) => `[a${track}]`).join('');
  const sound = ['-filter_complex', `${tracks.join(';')};${inputs}amix=${soundTracks}`, '-ac', '2', '-c:a', 'aac'];
  const picture = ['-map', '0:V:0', '-vf', 'scale=trunc(iw*sar/2)*2:trunc(ih/2)*2,fps=25', '-c:v', 'libx264'];
  const words = [
    ...['ffmpeg', '-n', '-i', `${folder}/${name}`],
    ...(hasPicture ? [...picture, '-preset', 'veryfast', '-pix_fmt', 'yuv420p'] : []),
    ...(soundTracks > 0 ? sound : []),
    `${folder}/${stemOf(name)}.playable.mp4`,
  ];
  return words.map(shellWord).join(' ');
}

/** Plays the recording, and tells the review which time was heard. */
export class Player {
  readonly video: HTMLVideoElement = byId<HTMLVideoElement>('video');
  /** The recording's folder: where the page found it, or else where it was. */
  folder: string;
  private readonly listeners: (() => void)[] = [];
  private stopAt: Seconds = Number.POSITIVE_INFINITY;
  /** Played, and not yet stored. */
  private heard: Interval | undefined;
  /** Whether all that was searched can be heard. Otherwise playing proves nothing. */
  private complete = true;
  private chosen: File | undefined;
  private readonly tick = oncePerFrame(() => this.advance());

  constructor(private readonly review: Review) {
    const { video } = this;
    const { media } = review.data;
    this.folder = media.folder;
    video.onerror = () => {
      if (!this.chosen && video.getAttribute('src') !== media.url) video.src = media.url;
      else
        this.advise(
          `${this.chosen?.name ?? media.name} ${this.chosen ? 'is' : 'has moved, or is'} in a format that this browser cannot play`,
        );
    };
    video.onloadedmetadata = () => this.inspect();
    video.onplay = video.onpause = video.onseeked = this.tick;
    video.onclick = byId('play').onclick = () => this.toggle();
    const speed = byId<HTMLSelectElement>('speed');
    speed.onchange = () => {
      video.playbackRate = video.defaultPlaybackRate = Number(speed.value);
      speed.blur();
    };
    byId('convert').textContent = convertCommand(media);
    byId('dismiss').onclick = () => this.advise('');
    onFileChosen('media-file', ['choose', 'rechoose'], (file) => {
      this.chosen = file;
      video.src = URL.createObjectURL(file);
    });
    addEventListener('pagehide', () => this.store());
    video.src = media.link;
    this.tick();
  }

  get time(): Seconds {
    return this.video.currentTime;
  }

  /** Calls back at each paint while the time changes. */
  onTime(listener: () => void): void {
    this.listeners.push(listener);
  }

  seek(time: Seconds): void {
    this.store();
    this.stopAt = Number.POSITIVE_INFINITY;
    // Even a seek to the present time would decode again from the last key frame.
    if (time !== this.time) this.video.currentTime = Math.max(0, Math.min(time, this.review.whole.end));
    this.tick();
  }

  play({ start, end }: Interval): void {
    this.seek(start);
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

  private advance(): void {
    const { video, time } = this;
    if (time >= this.stopAt) video.pause();
    if (!video.seeking) this.listen(video.ended ? Math.max(time, this.review.whole.end) : time);
    if (!video.paused) this.tick();
    byId('play').textContent = video.paused ? 'Play' : 'Pause';
    byId('clock').textContent = `${clock(time, 2)} / ${clock(this.review.whole.end)}`;
    for (const listener of this.listeners) listener();
  }

  private listen(time: Seconds): void {
    const { heard, video } = this;
    const follows = heard && time >= heard.end - 0.01 && time - heard.end < LONGEST_STEP;
    if (follows) this.heard = { start: heard.start, end: time };
    if (follows && !video.paused && time - heard.start < STORE_EVERY) return;
    if (follows && time - heard.start >= STORE_EVERY) this.checkSound();
    this.store();
    if (!video.paused) this.heard = { start: time, end: time };
  }

  private store(): void {
    const { heard, review } = this;
    this.heard = undefined;
    if (!heard || !this.complete || this.video.muted) return;
    const end = Math.min(heard.end, review.whole.end);
    if (end > heard.start) review.played({ start: heard.start, end });
  }

  /** A browser plays a file without a word when it knows only the picture's codec. Chromium and Firefox can tell. */
  private checkSound(): void {
    const { webkitAudioDecodedByteCount, mozHasAudio } = this.video as {
      webkitAudioDecodedByteCount?: number;
      mozHasAudio?: boolean;
    };
    const silent = webkitAudioDecodedByteCount === 0 || mozHasAudio === false;
    if (!silent || !this.complete || this.review.data.media.soundTracks === 0) return;
    this.complete = false;
    this.video.pause();
    this.advise('This browser cannot play the sound, so played time does not count as reviewed');
  }

  private inspect(): void {
    const { video, chosen } = this;
    const { media, duration, voices } = this.review.data;
    const source = new URL(video.currentSrc);
    if (source.protocol === 'file:') {
      const path = decodeURIComponent(source.pathname).replace(/^\/(?=[a-z]:)/i, '');
      this.folder = (source.host && `//${source.host}`) + path.slice(0, path.lastIndexOf('/'));
    }
    const isOther = chosen && Number.isFinite(video.duration) && Math.abs(video.duration - duration) > LENGTH_TOLERANCE;
    if (isOther)
      notify(
        `${chosen.name} lasts ${clock(video.duration)}, not ${clock(duration)}: it seems to be another recording.`,
      );
    const lacksTracks = media.soundTracks > 1 && (chosen?.name ?? media.name) === media.name;
    const isMute = !chosen && media.soundTracks === 0 && voices.some(({ file }) => file !== media.name);
    if (isMute) notify("The video lacks the people's sound, so played time does not count as reviewed.");
    this.complete = !isOther && !lacksTracks && !isMute;
    if (lacksTracks)
      this.advise(
        `A browser plays one of the ${media.soundTracks} sound tracks, so played time does not count as reviewed`,
      );
    else this.advise(media.hasPicture && video.videoWidth === 0 ? 'This browser cannot show the picture' : '');
    this.tick();
  }

  private advise(problem: string): void {
    byId('advice').hidden = problem === '';
    byId('problem').textContent = `${problem}.`;
    byId('moved').hidden = !this.video.error || this.chosen !== undefined;
  }
}
