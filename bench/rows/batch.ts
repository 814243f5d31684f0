// A batch of clips that need resampling, beside a start of ffmpeg for each. BENCH_FILES sets the number of files.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { indices } from '../../src/core/collections.js';
import { packagePath } from '../../src/core/package.js';
import { bestCommandCpu, inScratchFolder, type Row } from '../measure.js';

/** ffmpeg's cost is the same for every file, so it is timed on this many and scaled. */
const PEER_FILES = 50;
const DECODE_EACH = 'for file; do ffmpeg -nostdin -v error -threads 1 -i "$file" -f f32le -; done';

export function measure(): Promise<Row[]> {
  const count = Number(process.env.BENCH_FILES ?? 300);
  return inScratchFolder((folder) => {
    const [clip, inputs, out] = [join(folder, 'clip.wav'), join(folder, 'in'), join(folder, 'out')];

    execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', 'anoisesrc=r=44100:d=0.5:seed=1', clip]);
    const wav = readFileSync(clip);
    mkdirSync(inputs);
    const files = indices(count).map((index) => {
      const file = join(inputs, `${index}.wav`);
      wav.writeUInt32LE(index, wav.length - 4);
      writeFileSync(file, wav);
      return file;
    });
    const extract = [
      process.execPath,
      packagePath('dist/cli.js'),
      'extract',
      inputs,
      '--features=audio',
      `--out=${out}`,
    ];
    const ours = bestCommandCpu([...extract, '--quiet'], 1, () => ({ VOCALBURST_CACHE: join(folder, 'cache') }));
    const sample = files.slice(0, PEER_FILES);
    const theirs = (bestCommandCpu(['sh', '-c', DECODE_EACH, 'sh', ...sample]) * count) / sample.length;
    return [
      {
        work: `extract, ${count} half-second files at 44.1 kHz`,
        peer: 'a start of ffmpeg for each',
        target: 0.8,
        ours,
        theirs,
      },
    ];
  });
}
