// A Zoom recording folder: one video with the mixed sound, and a file with each person's own.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const OWN_SOUND_FOLDER = /^audio[ _-]?record/i;
const VIDEO = /\.mp4$/i;
const SOUND = /\.m4a$/i;

/** The name in `audioAnnaBerg11234567890.m4a` or `audio_only_16778240_Anna Berg.m4a`. The mix's file has none. */
function nameIn(file: string): string {
  return basename(file)
    .replace(SOUND, '')
    .replace(/^audio(_only)?[\d_ ]*/i, '')
    .replace(/[\d_ ]+$/, '');
}

/** Whose sound a file of a Zoom folder holds. */
export function zoomName(file: string): string {
  return nameIn(file) || basename(file).replace(SOUND, '');
}

function namesIn(folder: string, directories: boolean): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() === directories && !entry.name.startsWith('.'))
    .map(({ name }) => name)
    .sort();
}

/** If the folder is one call: its video, then each person's sound, then the files that repeat these. */
export function zoomCall(folder: string): { video: string; own: string[]; repeats: string[] } | undefined {
  const names = namesIn(folder, false);
  const videos = names.filter((name) => VIDEO.test(name));
  const galleries = videos.filter((name) => /gallery|_gvo_/i.test(name));
  const [video, ...others] = videos.length === 1 ? videos : galleries;
  if (video === undefined || others.length > 0) return undefined;
  const sounds = names.filter((name) => SOUND.test(name));
  const subfolder = namesIn(folder, true).find((name) => OWN_SOUND_FOLDER.test(name));
  // Beside the video, only Zoom's own way of naming tells a person's file from an unrelated recording.
  const own = subfolder
    ? namesIn(join(folder, subfolder), false).flatMap((name) => (SOUND.test(name) ? join(subfolder, name) : []))
    : sounds.filter((name) => /^audio/i.test(name) && nameIn(name) !== '');
  if (own.length < (subfolder ? 1 : 2)) return undefined;
  const isMix = (name: string): boolean => (/^audio/i.test(name) ? nameIn(name) === '' : /_Recording/i.test(name));
  const repeats = [...videos.filter((name) => name !== video), ...sounds.filter(isMix)];
  const inFolder = (name: string): string => join(folder, name);
  return { video: inFolder(video), own: own.map(inFolder), repeats: repeats.map(inFolder) };
}

/** Every file of the call that a folder holds, if it holds one. */
export function zoomFiles(folder: string): string[] | undefined {
  const call = zoomCall(folder);
  return call && [call.video, ...call.own, ...call.repeats];
}
