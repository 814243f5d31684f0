import { basename } from 'node:path';
import { type FrameRange, PICTURE_RATE, SAMPLE_RATE, spanOf } from '../../core/frames.js';
import type { Picture } from '../../core/picture.js';
import { MissingStreamError } from '../../media/errors.js';
import { runFfmpeg } from '../../media/ffmpeg.js';
import { readPictures } from '../../media/pictures.js';

/** Sound as the product hears it, so that times in a result are those of the events whatever the container. */
const RAW_SOUND: readonly string[] = ['-f', 'f32le', '-ar', `${SAMPLE_RATE}`, '-ac', '1'];

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function blackPlanes({ width, height }: Size): Uint8Array {
  const chroma = Math.ceil(width / 2) * Math.ceil(height / 2);
  return new Uint8Array(width * height + 2 * chroma).fill(16).fill(128, width * height);
}

/** A picture of its own for every frame of a range: black where the file, if there is one, has none. */
export async function* everyPicture(
  file: string | undefined,
  size: Size,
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

/** The size in which a file's pictures are decoded. */
export async function pictureSize(file: string, signal?: AbortSignal): Promise<Size | undefined> {
  try {
    for await (const { width, height } of readPictures(file, { signal })) return { width, height };
  } catch (error) {
    if (!(error instanceof MissingStreamError)) throw error;
  }
  return undefined;
}

/** Writes an MP4 that browsers and ELAN play. `sound` is a file in the form of `RAW_SOUND`. */
export async function encodeVideo(
  path: string,
  { size, pictures, sound }: { size: Size; pictures: AsyncIterable<Picture>; sound?: string },
  signal?: AbortSignal,
): Promise<void> {
  async function* input(): AsyncGenerator<Uint8Array> {
    for await (const { planes } of pictures) yield planes;
  }
  const args = [
    ...['-f', 'rawvideo', '-pix_fmt', 'yuv420p', '-s', `${size.width}x${size.height}`, '-r', `${PICTURE_RATE}`],
    ...['-i', 'pipe:0', ...(sound === undefined ? [] : [...RAW_SOUND, '-i', `file:${sound}`, '-c:a', 'aac'])],
    ...['-vf', 'pad=ceil(iw/2)*2:ceil(ih/2)*2', '-c:v', 'libx264', '-preset', 'veryfast', '-threads', '1'],
    ...['-movflags', '+faststart', '-f', 'mp4', `file:${path}`],
  ];
  await runFfmpeg(args, { name: basename(path), input: input(), signal });
}
