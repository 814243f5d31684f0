// Whole processes on 30 minutes of speech, ours writing CSV and the peer its faster binary format. BENCH_OPENSMILE
// names the peer's SMILExtract and BENCH_OPENSMILE_CONFIG its `config` folder.
// BENCH_SPEECH names a recording to repeat in place of a synthetic voice.

import { mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SAMPLE_RATE } from '../../src/core/frames.js';
import { packagePath } from '../../src/core/package.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { bestCommandCpu, inScratchFolder, type Row } from '../measure.js';

const MINUTES = 30;
const SETS = { compare: 'ComParE-130', audio: 'The 27 descriptors' };
/** A sawtooth whose pitch wanders around 140 Hz, in syllables and over faint noise: voiced about half of the time. */
const VOICE = '0.2*max(0,sin(25*t))*(mod(140*t+12*sin(3*t),1)-0.5)+0.004*(random(0)-0.5)';

async function writeSpeech(folder: string): Promise<string> {
  const wav = ['-ar', `${SAMPLE_RATE}`, '-ac', '1', '-c:a', 'pcm_s16le'];
  const source = process.env.BENCH_SPEECH ?? join(folder, 'voice.wav');
  if (!process.env.BENCH_SPEECH) {
    await runFfmpeg(['-f', 'lavfi', '-i', `aevalsrc='${VOICE}':s=${SAMPLE_RATE}:d=20`, ...wav, source], {
      name: source,
    });
  }
  const speech = join(folder, 'speech.wav');
  await runFfmpeg(['-stream_loop', '-1', '-i', `file:${source}`, '-t', `${60 * MINUTES}`, ...wav, speech], {
    name: source,
  });
  return speech;
}

function timeOpenSmile(set: string, speech: string, folder: string): number | undefined {
  const { BENCH_OPENSMILE: program, BENCH_OPENSMILE_CONFIG: configs } = process.env;
  if (!program || !configs) return undefined;
  const stock =
    set === 'compare' ? ['-descriptors', resolve(configs, 'compare16', 'ComParE_2016_core.lld.conf.inc')] : [];
  const config = packagePath('bench', 'peers', `opensmile-${set}.conf`);
  return bestCommandCpu([program, '-l', '1', '-C', config, ...stock, '-I', speech, '-O', join(folder, 'peer.htk')], 2);
}

function timeExtract(set: string, speech: string, folder: string): number {
  const out = join(folder, `${set}.csv`);
  const command = ['extract', speech, '--features', set, '--jobs', '1', '--out', out];
  return bestCommandCpu([process.execPath, packagePath('dist', 'cli.js'), ...command], 3, () => {
    rmSync(out, { force: true });
    return { VOCALBURST_CACHE: mkdtempSync(join(folder, 'cache-')) };
  });
}

export function measure(): Promise<Row[]> {
  return inScratchFolder(async (folder) => {
    const speech = await writeSpeech(folder);
    return Object.entries(SETS).map(([set, name]) => ({
      work: `${name}, whole process, ${MINUTES} minutes`,
      peer: 'openSMILE, descriptors only',
      target: 4,
      ours: timeExtract(set, speech, folder),
      theirs: timeOpenSmile(set, speech, folder),
    }));
  });
}
