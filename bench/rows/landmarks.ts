// Whole processes on a minute of 720p H.264 at 2.5 Mbit/s, as a call is recorded, with one face and an empty cache.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/core/package.js';
import { bestCommandCpu, inScratchFolder, type Row } from '../measure.js';
import { repeated, speaker } from '../recordings.js';

const SECONDS = 60;
/** The noise stands for a camera's, which an enlarged or drawn picture lacks. */
const FILTERS = 'fps=25,scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720:-1:-1,noise=alls=4:allf=t';
const ENCODING = ['-an', '-vf', FILTERS, '-preset', 'veryfast', '-b:v', '2500k'];

export function measure(): Promise<Row[]> {
  return inScratchFolder(async (folder) => {
    const call = await repeated(await speaker(folder), SECONDS, ENCODING, join(folder, 'call.mp4'));
    const extract = [
      process.execPath,
      packagePath('dist', 'cli.js'),
      'extract',
      call,
      '--features',
      'landmarks',
      '--jobs',
      '1',
    ];
    const ours = bestCommandCpu(extract, 3, () => ({ VOCALBURST_CACHE: mkdtempSync(join(folder, 'cache-')) }));
    const theirs = bestCommandCpu(['ffmpeg', '-v', 'error', '-threads', '1', '-i', call, '-f', 'null', '-']);
    return [
      { work: `Landmarks of a 720p call, ${SECONDS} s`, peer: 'ffmpeg decoding alone', target: 1 / 2.4, ours, theirs },
    ];
  });
}
