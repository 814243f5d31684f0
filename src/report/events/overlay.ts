import { rm } from 'node:fs/promises';
import { writeContent } from '../../core/atomic-files.js';
import type { VocalEvent } from '../../core/events.js';
import { frameAt, framesWithin, PICTURE_RATE } from '../../core/frames.js';
import type { Picture, PictureSize } from '../../core/picture.js';
import { bytesOf } from '../../core/typed-arrays.js';
import { unlessMissing } from '../../media/errors.js';
import { pictureSize } from '../../media/pictures.js';
import { probe } from '../../media/probe.js';
import { readSamples } from '../../media/samples.js';
import type { Detection } from '../../pipeline/detection/detection.js';
import { landmarkFrames } from '../../video/points.js';
import type { FaceTracks } from '../../video/tracks.js';
import { classColour } from '../colours.js';
import { inkOf, lettering, pill, type Stencil, stamp } from './drawing.js';
import { encodeVideo, everyPicture } from './encode.js';

/** The picture for a recording that has none. */
const BLANK: PictureSize = { width: 640, height: 360 };
const [POINT, WHITE] = [inkOf('#6dffb8'), inkOf('#ffffff')];
const IDLE = '#12161d';

/** Draws the points, names and events of one recording. */
class Painter {
  private readonly tags = new Map<string, { words: Stencil; ground: Stencil }>();
  private readonly textSize: number;

  constructor(
    private readonly detection: Detection,
    size: PictureSize,
  ) {
    this.textSize = Math.round(Math.max(11, size.height / 40));
  }

  /** An event is shown under the face that made it, or at the foot of the picture if that is not in view. */
  async paint(picture: Picture): Promise<void> {
    const { events, tracks } = this.detection;
    const time = (picture.frame + 0.5) / PICTURE_RATE;
    const current = events.filter(({ start, end }) => start <= time && time < end);
    const shown = tracks ? await this.paintFaces(picture, tracks, current) : [];
    const unplaced = current.filter(({ participants }) => !participants.some((id) => shown.includes(id)));
    for (const [line, { label, participants }] of unplaced.entries()) {
      const place = { x: picture.width / 2, y: picture.height - 2 * this.textSize * (line + 1) };
      await this.tag(picture, participants.join(', '), label, place);
    }
  }

  /** Returns the ids of the faces that are in view. */
  private async paintFaces(picture: Picture, tracks: FaceTracks, current: readonly VocalEvent[]): Promise<string[]> {
    const range = { from: picture.frame, to: picture.frame + 1 };
    const shown: string[] = [];
    for (const { id, visible, place } of tracks.participants) {
      const points = framesWithin(visible, range) > 0 && landmarkFrames(tracks.points(id, range));
      if (!points || points.valid?.[0] === 0) continue;
      const [xs, ys] = [
        points.data.filter((_, index) => index % 2 === 0),
        points.data.filter((_, index) => index % 2 === 1),
      ];
      const diameter = Math.max(2, Math.round(place.size / 45));
      const dot = pill(diameter, diameter);
      for (const [index, x] of xs.entries()) stamp(picture, dot, { x, y: ys[index]! }, POINT);
      const below = { x: (Math.min(...xs) + Math.max(...xs)) / 2, y: Math.max(...ys) + 1.5 * this.textSize };
      await this.tag(picture, id, current.find(({ participants }) => participants.includes(id))?.label, below);
      shown.push(id);
    }
    return shown;
  }

  private async tag(
    picture: Picture,
    who: string,
    label: string | undefined,
    { x, y }: { x: number; y: number },
  ): Promise<void> {
    const text = [who, label].filter(Boolean).join(': ');
    if (!this.tags.has(text)) {
      const words = await lettering(text, this.textSize);
      const height = Math.round(1.6 * this.textSize);
      this.tags.set(text, { words, ground: pill(words.width + height, height) });
    }
    const { words, ground } = this.tags.get(text)!;
    const inside = (centre: number, length: number, room: number): number =>
      Math.max(length / 2, Math.min(centre, room - length / 2));
    const centre = { x: inside(x, ground.width, picture.width), y: inside(y, ground.height, picture.height) };
    stamp(picture, ground, centre, inkOf(label === undefined ? IDLE : classColour(label, this.detection.classes)));
    stamp(picture, words, centre, WHITE);
  }
}

/** Writes the recording with its sound, and with points, names and events drawn on it. */
export async function writeOverlay(detection: Detection, path: string, signal?: AbortSignal): Promise<void> {
  const { media, duration } = detection;
  const ownSize = await unlessMissing(pictureSize(media, signal));
  const size = ownSize ?? BLANK;
  const painter = new Painter(detection, size);
  async function* pictures(): AsyncGenerator<Picture> {
    const range = { from: 0, to: Math.max(1, frameAt(duration, PICTURE_RATE)) };
    for await (const picture of everyPicture(ownSize && media, size, range, signal)) {
      await painter.paint(picture);
      yield picture;
    }
  }
  async function* samples(): AsyncGenerator<Uint8Array> {
    for await (const block of readSamples(media, { signal })) yield bytesOf(block);
  }
  const sound = (await probe(media, { signal })).audio && `${path}.sound`;
  if (sound) await writeContent(sound, samples());
  await encodeVideo(path, { size, pictures: pictures(), sound }, signal);
  if (sound) await rm(sound);
}
