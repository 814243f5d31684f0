// Whole processes on 30 minutes of speech, ours writing CSV and the peer its faster binary format. BENCH_OPENSMILE
// names the peer's SMILExtract and BENCH_OPENSMILE_CONFIG its `config` folder.

import { mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packagePath } from '../../src/core/package.js';
import { bestCommandCpu, inScratchFolder, type Row } from '../measure.js';
import { repeated, speech, WAV } from '../recordings.js';

const MINUTES = 30;
const SETS = { compare: 'ComParE-130', audio: 'The 27 descriptors' };

function timeOpenSmile(set: string, file: string, folder: string): number | undefined {
  const { BENCH_OPENSMILE: program, BENCH_OPENSMILE_CONFIG: configs } = process.env;
  if (!program || !configs) return undefined;
  const stock =
    set === 'compare' ? ['-descriptors', resolve(configs, 'compare16', 'ComParE_2016_core.lld.conf.inc')] : [];
  const config = packagePath('bench', 'peers', `opensmile-${set}.conf`);
  return bestCommandCpu([program, '-l', '1', '-C', config, ...stock, '-I', file, '-O', join(folder, 'peer.htk')], 2);
}

function timeExtract(set: string, file: string, folder: string): number {
  const out = join(folder, `${set}.csv`);
  const command = ['extract', file, '--features', set, '--jobs', '1', '--out', out];
  return bestCommandCpu([process.execPath, packagePath('dist', 'cli.js'), ...command], 3, () => {
    rmSync(out, { force: true });
    return { VOCALBURST_CACHE: mkdtempSync(join(folder, 'cache-')) };
  });
}

export function measure(): Promise<Row[]> {
  return inScratchFolder(async (folder) => {
    const file = await repeated(await speech(folder), 60 * MINUTES, WAV, join(folder, 'speech.wav'));
    return Object.entries(SETS).map(([set, name]) => ({
      work: `${name}, whole process, ${MINUTES} minutes`,
      peer: 'openSMILE, descriptors only',
      target: 4,
      ours: timeExtract(set, file, folder),
      theirs: timeOpenSmile(set, file, folder),
    }));
  });
}
