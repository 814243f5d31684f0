import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { probe } from '../../src/media/probe.js';
import { survey } from '../../src/media/survey.js';
import { folderMaker } from './support.js';

const make = folderMaker();

it('outlines plain files as ffprobe does, past a broken one, and leaves the others out', async () => {
  const folder = make({ 'broken.mp3': 'not sound' });
  const sources = '-f lavfi -i sine=r=8000:d=1.5 -f lavfi -i color=s=16x16:r=2:d=1.5';
  const outputs =
    '-map 0 mono.flac -map 0 -map 1 -ac 2 -c:v mpeg4 stereo.mp4 -map 0 -ac 6 surround.flac -map 1 -frames 1 still.png';
  execFileSync('ffmpeg', `-v error ${sources} ${outputs}`.split(' '), { cwd: folder });
  const files = ['mono.flac', 'broken.mp3', 'gone.flac', 'surround.flac', 'still.png', 'stereo.mp4'].map((name) =>
    join(folder, name),
  );
  expect([...(await survey(files))]).toEqual([
    [files[0], { duration: 1.5, channels: 1, hasPicture: false }],
    [files[5], { duration: expect.closeTo((await probe(files[5]!)).duration!, 1.9), channels: 2, hasPicture: true }],
  ]);
});
