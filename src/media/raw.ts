// ffmpeg's arguments for sound and pictures as the product holds them.

import { PICTURE_RATE, SAMPLE_RATE } from '../core/frames.js';
import type { PictureSize } from '../core/picture.js';

export const RAW_SOUND: readonly string[] = ['-f', 'f32le', '-ar', `${SAMPLE_RATE}`, '-ac', '1'];

export function rawPictures({ width, height }: PictureSize): string[] {
  return ['-f', 'rawvideo', '-pix_fmt', 'yuv420p', '-s', `${width}x${height}`, '-r', `${PICTURE_RATE}`];
}
