// What a file's name says that it holds.

import { extname } from 'node:path';

/** In order of preference, where one recording exists in several forms. */
const SOUND = [
  ...'wav wave flac aiff aif aifc sph w64 rf64 caf au wv'.split(' '),
  ...'m4a m4b opus ogg oga mp3 mp2 aac ac3 wma amr spx mka weba'.split(' '),
];
const VIDEO = 'mp4 mov mkv m4v webm avi mpg mpeg mts m2ts ts wmv flv ogv 3gp mxf asf vob 3g2 dv nut y4m'.split(' ');
const STILL = 'png jpg jpeg bmp tif tiff webp pbm pgm ppm'.split(' ');

/** The endings of recordings, the preferred ones first. */
export const RECORDING_ENDINGS: readonly string[] = [...SOUND, ...VIDEO];

/** In lower case, without the dot. */
export function endingOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

export function isSoundFile(path: string): boolean {
  return SOUND.includes(endingOf(path));
}

export function isVideoFile(path: string): boolean {
  return VIDEO.includes(endingOf(path));
}

export function isRecordingFile(path: string): boolean {
  return isSoundFile(path) || isVideoFile(path);
}

export function isStillFile(path: string): boolean {
  return STILL.includes(endingOf(path));
}
