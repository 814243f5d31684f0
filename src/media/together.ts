// Starting ffmpeg takes ten times as long as decoding a short clip's sound, so one start can decode many.

import { statSync } from 'node:fs';
import type { Seconds } from '../core/interval.js';
import { NUT_OUTPUT } from './decode.js';
import { runFfmpeg } from './ffmpeg.js';
import { readyWav } from './ready-wav.js';
import { soundArguments } from './samples.js';
import { openMediaIfUsable } from './source.js';

/** A clip's file and its decoded sound, about a minute of one channel, are smaller than this. */
const MOST_BYTES = { file: 2 ** 21, sound: 2 ** 22 };
const PATIENCE: Seconds = 10;

/** A file, and where its decoded sound is to go. */
export interface Clip {
  readonly file: string;
  readonly target: string;
}

/** The arguments that open a file, if it is a short clip that needs ffmpeg and has one steady clock. */
function inputOf(file: string): readonly string[] | undefined {
  const media = openMediaIfUsable(file);
  return media?.seekable && media.size < MOST_BYTES.file && !readyWav(file) ? media.input : undefined;
}

/**
 * Writes to each target what ffmpeg would give `readSamples`, and returns the clips for which it did. At ffmpeg's least
 * complaint that is none: each is then decoded alone, so its result or its error never depends on the others.
 */
export async function decodeTogether<Each extends Clip>(clips: readonly Each[], signal?: AbortSignal): Promise<Each[]> {
  const opened = clips.flatMap((clip) => {
    const input = inputOf(clip.file);
    return input ? { clip, input } : [];
  });
  if (opened.length < 2) return [];
  const outputs = opened.flatMap(({ clip }, index) => [
    ...soundArguments(`${index}:a`, 0),
    ...NUT_OUTPUT,
    ...['-fs', `${MOST_BYTES.sound}`, `file:${clip.target}`],
  ]);
  let clean = true;
  const complain = (): void => {
    clean = false;
  };
  const options = { name: clips[0]!.file, signal, stall: PATIENCE, onLog: complain };
  await runFfmpeg([...opened.flatMap(({ input }) => input), ...outputs], options).catch(complain);
  return clean ? opened.map(({ clip }) => clip).filter(({ target }) => statSync(target).size < MOST_BYTES.sound) : [];
}
