// Whole processes on a minute of 720p H.264 at 2.5 Mbit/s, as a call is recorded, with one face and an empty cache.
// BENCH_VIDEO names a recording to repeat in place of a drawn speaker.

import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/core/package.js';
import { Random } from '../../src/core/random.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { recordScript } from '../../src/pipeline/demo/recording.js';
import { DEMO_CLASSES, writeScript } from '../../src/pipeline/demo/script.js';
import { bestCommandCpu, inScratchFolder, type Row } from '../measure.js';

const SECONDS = 60;
/** The noise stands for a camera's, which an enlarged or drawn picture lacks. */
const FILTERS = 'fps=25,scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720:-1:-1,noise=alls=4:allf=t';

async function makeCall(folder: string): Promise<string> {
  const source = process.env.BENCH_VIDEO ?? join(folder, 'speaker.mp4');
  const random = new Random('landmarks');
  if (!process.env.BENCH_VIDEO) await recordScript(source, writeScript(DEMO_CLASSES, random), random);
  const call = join(folder, 'call.mp4');
  const encoding = ['-an', '-t', `${SECONDS}`, '-vf', FILTERS, '-preset', 'veryfast', '-b:v', '2500k'];
  await runFfmpeg(['-stream_loop', '-1', '-i', `file:${source}`, ...encoding, call], { name: call });
  return call;
}

export function measure(): Promise<Row[]> {
  return inScratchFolder(async (folder) => {
    const call = await makeCall(folder);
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
