import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { collect } from '../../src/core/collections.js';
import { joinFloats } from '../../src/core/typed-arrays.js';
import { readPictures } from '../../src/media/pictures.js';
import { readSamples } from '../../src/media/samples.js';

/** A rising tone, so that any shift in time shows. */
export const chirp = (time) => 0.5 * Math.sin(2 * Math.PI * (100 + 20 * time) * time);
export const CHIRP = '0.5*sin(2*PI*(100+20*t)*t)';
export const sound = (channels = CHIRP, seconds = 6) => `-f lavfi -i aevalsrc=${channels}:s=16000:n=320:d=${seconds}`;
/** 64 x 48 pictures whose left half has the brightness 20 + the frame's number, and whose right half has 200. */
export const PICTURES = '-f lavfi -i color=s=64x48:r=25:d=6,geq=lum=200-lt(X\\,32)*(180-N):cb=128:cr=128';

/** Makes a file in `folder` from ffmpeg's arguments, which are split at spaces. */
export function maker(folder) {
  return (name, args) => {
    const words = ['-v', 'error', '-y', ...args.split(' '), '-threads', '1', `file:${name}`];
    execFileSync('ffmpeg', words, { cwd: folder, stdio: 'pipe' });
    return join(folder, name);
  };
}

export const samplesOf = async (source, options) => joinFloats(await collect(readSamples(source, options)));

/** The largest difference from a function of time, between two times. */
export function errorOf(samples, expected, from, to) {
  let worst = 0;
  for (let i = from * 16000; i < to * 16000; i++) worst = Math.max(worst, Math.abs(samples[i] - expected(i / 16000)));
  return worst;
}

/** Each picture's size, and its brightness in the top left and top right quarters. */
export async function picturesOf(file, options) {
  const pictures = [];
  for await (const { frame, width, height, planes } of readPictures(file, options)) {
    const at = (x) => planes[(height >> 2) * width + Math.floor(x * width)];
    pictures.push({ frame, width, height, bytes: planes.length, left: at(0.25), right: at(0.75) });
  }
  return pictures;
}

/** The names of the live processes whose command line holds `text`. */
export function programsWith(text) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const read = (name) => readFileSync(`/proc/${pid}/${name}`, 'utf8');
      return /^\d+$/.test(pid) && read('cmdline').includes(text) ? [read('comm').trim()] : [];
    } catch {
      return [];
    }
  });
}
