// A Zoom recording folder: one video with the mixed sound, and often a file with each person's own.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const OWN_SOUND_FOLDER = /^audio[ _-]?record/i;
const VIDEO = /\.mp4$/i;
const SOUND = /\.m4a$/i;
/** The names that Zoom gives a video: today's, the older one, and the cloud's. */
const ZOOM_VIDEO = /^(video\d{8,}|zoom_\d+|GMT\d{8}-\d{6}_Recording.*)\.mp4$/i;

/** One person's own sound. */
export interface ZoomVoice {
  readonly file: string;
  readonly name: string;
}

export interface ZoomCall {
  readonly video: string;
  readonly own: readonly ZoomVoice[];
  /** The files that repeat the video: its sound alone, or another view. */
  readonly repeats: readonly string[];
}

/** What is left of `audioAnnaBerg11234567890.m4a` or `audio_only_16778240_Anna Berg.m4a`. The mix's file has no name. */
function bareName(file: string): string {
  return basename(file)
    .replace(SOUND, '')
    .replace(/^audio(_only)?[\d_ ]*/i, '')
    .replace(/[\d_ ]+$/, '');
}

/**
 * Whose sound each file holds. Zoom appends a running number and the video's own number to a name. A study's names often
 * end in digits too, such as P01 and P02, and must not become one person.
 */
export function zoomNames(files: readonly string[], video: string): string[] {
  const recording = stampOf(basename(video));
  return files.map((file) => {
    const stem = basename(file).replace(SOUND, '');
    const numbered = recording && new RegExp(`^audio(.+?)\\d?${recording}$`, 'i').exec(stem)?.[1];
    const bare = bareName(file);
    const isDistinct = files.every((other) => other === file || bareName(other) !== bare);
    return numbered || (bare && (isDistinct ? bare : stem.replace(/^audio(_only)?[\d_ ]*/i, ''))) || stem;
  });
}

function namesIn(folder: string, directories: boolean): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() === directories && !entry.name.startsWith('.'))
    .map(({ name }) => name)
    .sort();
}

/** The number that the files of one recording share; none under the older names. */
function stampOf(name: string): string | undefined {
  return /\d{8,}(-\d{6})?/.exec(name)?.[0];
}

function isMix(name: string): boolean {
  return /^audio/i.test(name) ? bareName(name) === '' : /_Recording\.m4a$/i.test(name);
}

/** The call that a folder holds, if it holds one in several files. */
export function zoomCall(folder: string): ZoomCall | undefined {
  const names = namesIn(folder, false);
  const videos = names.filter((name) => VIDEO.test(name));
  const galleries = videos.filter((name) => /gallery|_gvo_/i.test(name));
  const [video, ...others] = videos.length === 1 ? videos : galleries;
  if (video === undefined || others.length > 0) return undefined;
  const sounds = names.filter((name) => SOUND.test(name));
  const subfolder = namesIn(folder, true).find((name) => OWN_SOUND_FOLDER.test(name));
  // Beside the video, only Zoom's own way of naming tells a person's file from an unrelated recording.
  const found = subfolder
    ? namesIn(join(folder, subfolder), false).flatMap((name) => (SOUND.test(name) ? join(subfolder, name) : []))
    : sounds.filter((name) => /^audio/i.test(name) && !isMix(name));
  const own = subfolder || found.length > 1 ? found : [];
  const mixes = sounds.filter(isMix);
  const isOneRecording =
    ZOOM_VIDEO.test(video) && [...videos, ...mixes].every((name) => stampOf(name) === stampOf(video));
  if (own.length === 0 && !(isOneRecording && mixes.length === 1)) return undefined;
  const inFolder = (name: string): string => join(folder, name);
  return {
    video: inFolder(video),
    own: zoomNames(own, video).map((name, index) => ({ file: inFolder(own[index]!), name })),
    repeats: [...videos.filter((name) => name !== video), ...mixes].map(inFolder),
  };
}

/** Every file of the call that a folder holds, if it holds one. */
export function zoomFiles(folder: string): string[] | undefined {
  const call = zoomCall(folder);
  return call && [call.video, ...call.own.map(({ file }) => file), ...call.repeats];
}
