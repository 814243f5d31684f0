import { InputError } from '../core/errors.js';
import { frameAt, frameRange, PICTURE_RATE } from '../core/frames.js';
import type { Picture } from '../core/picture.js';
import { decode, type ReadOptions } from './decode.js';
import { MAX_PIXELS, tooManyPixels } from './errors.js';

/**
 * The pictures that a player shows, `PICTURE_RATE` a second, all of the first one's size. Frames before the first
 * picture are left out, a still is one frame, and cover art is no picture.
 */
export async function* readPictures(file: string, { span, signal }: ReadOptions = {}): AsyncGenerator<Picture> {
  const range = frameRange(span ?? { start: 0, end: Number.POSITIVE_INFINITY }, PICTURE_RATE);
  const packets = decode(file, {
    kind: 'video',
    from: Math.max(0, Math.floor(range.from / PICTURE_RATE)),
    signal,
    // Rebuilding the filters when the size changes would restart their clock.
    inputArguments: ['-reinit_filter', '0', '-max_pixels', `${MAX_PIXELS}`],
    outputArguments: (skip) => [
      ...['-map', '0:V:0', '-c:v', 'rawvideo', '-vf'],
      `fps=${PICTURE_RATE},trim=start=${skip},scale=round(iw*sar):ih:out_range=tv,format=yuv420p`,
    ],
  });
  let decoded = false;
  for await (const { streams, time, data } of packets) {
    const { width, height } = streams[0]!;
    if (width * height > MAX_PIXELS) throw tooManyPixels(file);
    decoded = true;
    const frame = frameAt(time, PICTURE_RATE);
    if (frame >= range.to) return;
    if (frame >= range.from) yield { frame, width, height, planes: data };
  }
  if (!decoded && range.from <= 0) throw new InputError(`${file}: is damaged (none of its pictures can be decoded)`);
}
