import { basename } from 'node:path';
import { type FrameRange, PICTURE_RATE, spanOf } from '../../core/frames.js';
import type { Picture, PictureSize } from '../../core/picture.js';
import { runFfmpeg } from '../../media/ffmpeg.js';
import { readPictures } from '../../media/pictures.js';
import { RAW_SOUND, rawPictures } from '../../media/raw.js';

function blackPlanes({ width, height }: PictureSize): Uint8Array {
  const chroma = Math.ceil(width / 2) * Math.ceil(height / 2);
  return new Uint8Array(width * height + 2 * chroma).fill(16).fill(128, width * height);
}

/** A picture of its own for every frame of a range: black where the file, if there is one, has none. */
export async function* everyPicture(
  file: string | undefined,
  size: PictureSize,
  range: FrameRange,
  signal?: AbortSignal,
): AsyncGenerator<Picture> {
  let frame = range.from;
  const pictures = file === undefined ? [] : readPictures(file, { span: spanOf(range, PICTURE_RATE), signal });
  for await (const picture of pictures) {
    while (frame < picture.frame) yield { ...size, frame: frame++, planes: blackPlanes(size) };
    yield { ...size, frame: frame++, planes: new Uint8Array(picture.planes) };
  }
  while (frame < range.to) yield { ...size, frame: frame++, planes: blackPlanes(size) };
}

/** Writes an MP4 that browsers and ELAN play. `sound` is a file in the form of `RAW_SOUND`. */
export async function encodeVideo(
  path: string,
  { size, pictures, sound }: { size: PictureSize; pictures: AsyncIterable<Picture>; sound?: string },
  signal?: AbortSignal,
): Promise<void> {
  async function* input(): AsyncGenerator<Uint8Array> {
    for await (const { planes } of pictures) yield planes;
  }
  const args = [
    ...rawPictures(size),
    ...['-i', 'pipe:0', ...(sound === undefined ? [] : [...RAW_SOUND, '-i', `file:${sound}`, '-c:a', 'aac'])],
    ...['-vf', 'pad=ceil(iw/2)*2:ceil(ih/2)*2', '-c:v', 'libx264', '-preset', 'veryfast', '-threads', '1'],
    ...['-movflags', '+faststart', '-f', 'mp4', `file:${path}`],
  ];
  await runFfmpeg(args, { name: basename(path), input: input(), signal });
}
