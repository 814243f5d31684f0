import type { Seconds } from '../../../core/interval.js';
import { shellWord } from '../../../core/shell.js';
import type { PageMedia, ReviewData } from '../data.js';
import { byId, notify, onFileChosen } from './dom.js';
import { clock, stemOf } from './words.js';

/** A file whose length is further from the recording's is another recording. */
const LENGTH_TOLERANCE: Seconds = 2;
const NOT_COUNTED = 'so played time does not count as reviewed';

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

/** Finds the recording for a video element, and says what to do when the browser cannot play all of it. */
export class Source {
  /** The recording's folder: where the page found it, or else where it was. */
  folder: string;
  /** The element's time at the recording's start; absent until it is loaded. Chromium keeps a file's own offset. */
  origin: Seconds | undefined;
  /** Whether all that was searched can be heard. Otherwise playing proves nothing. */
  isComplete = false;
  private chosen: File | undefined;

  constructor(
    private readonly video: HTMLVideoElement,
    private readonly data: ReviewData,
    events: { onLeave(): void; onReady(): void },
  ) {
    const { media } = data;
    this.folder = media.folder;
    const load = (address: string): void => {
      events.onLeave();
      this.origin = undefined;
      video.src = address;
    };
    video.onerror = () => {
      const format = 'is in a format that this browser cannot play';
      if (this.chosen) this.advise(`${this.chosen.name} ${format}`);
      else if (video.getAttribute('src') === media.url) this.advise(`${media.name} has moved, or ${format}`);
      else load(media.url);
    };
    video.onloadeddata = () => {
      if (this.origin !== undefined) return;
      this.origin = video.currentTime;
      this.locate();
      this.inspect(this.origin);
      events.onReady();
    };
    byId('convert').textContent = convertCommand(media);
    byId('dismiss').onclick = () => this.advise('');
    onFileChosen('media-file', ['choose', 'rechoose'], (file) => {
      this.chosen = file;
      load(URL.createObjectURL(file));
    });
    video.src = media.link;
  }

  /** A browser that knows only the picture's codec plays it without a word. After some playing, two of them tell. */
  checkSound(): void {
    const decoding = this.video as { webkitAudioDecodedByteCount?: number; mozHasAudio?: boolean };
    const isSilent = decoding.webkitAudioDecodedByteCount === 0 || decoding.mozHasAudio === false;
    if (!isSilent || !this.isComplete || this.data.media.soundTracks === 0) return;
    this.isComplete = false;
    this.video.pause();
    this.advise(`This browser cannot play the sound, ${NOT_COUNTED}`);
  }

  private locate(): void {
    const { protocol, host, pathname } = new URL(this.video.currentSrc);
    if (protocol !== 'file:') return;
    const path = decodeURIComponent(pathname).replace(/^\/(?=[a-z]:)/i, '');
    this.folder = (host && `//${host}`) + path.slice(0, path.lastIndexOf('/'));
  }

  private inspect(origin: Seconds): void {
    const { video, chosen } = this;
    const { media, duration, voices } = this.data;
    const excess = Number.isFinite(video.duration) ? video.duration - origin - duration : 0;
    const isOriginal = (chosen?.name ?? media.name) === media.name;
    const isOther = !isOriginal && Math.abs(excess) > LENGTH_TOLERANCE;
    const isMute = isOriginal && media.soundTracks === 0 && voices.some(({ file }) => file !== media.name);
    const lacksTracks = isOriginal && media.soundTracks > 1;
    this.isComplete = !isOther && !isMute && !lacksTracks;
    if (isOther) notify(`The chosen file lasts ${clock(video.duration)} and not ${clock(duration)}, ${NOT_COUNTED}.`);
    if (isMute) notify(`The video lacks the people's sound, ${NOT_COUNTED}.`);
    if (lacksTracks) this.advise(`A browser plays one of the ${media.soundTracks} sound tracks, ${NOT_COUNTED}`);
    else if (media.hasPicture && video.videoWidth === 0) this.advise('This browser cannot show the picture');
    else if (origin > 0 && excess < -LENGTH_TOLERANCE) this.advise('This browser cannot jump to the end of this file');
    else this.advise('');
  }

  private advise(problem: string): void {
    byId('advice').hidden = problem === '';
    byId('problem').textContent = problem;
    byId('moved').hidden = !this.video.error || this.chosen !== undefined;
  }
}
