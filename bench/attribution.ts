// How often a sound in a gallery is credited, and to the right face.
// Usage: npx tsx bench/attribution.ts CLIP CLIP CLIP CLIP...
// Each clip shows another person saying a sentence in 3 s, as GRID's do. In a gallery they are heard in turn. The
// silent tiles go on talking, so only the match between a mouth and the sound can tell who is heard.

import { join, resolve } from 'node:path';
import { createLevels } from '../src/audio/levels.js';
import { collect, indices } from '../src/core/collections.js';
import { FRAME_RATE, joinFrames, PICTURE_RATE, spanOf, splitRange, through } from '../src/core/frames.js';
import type { Interval } from '../src/core/interval.js';
import { Random } from '../src/core/random.js';
import { enableFastKernels } from '../src/kernels/variant.js';
import { runFfmpeg } from '../src/media/ffmpeg.js';
import { readSamples } from '../src/media/samples.js';
import type { Cache } from '../src/pipeline/cache/cache.js';
import { openTracks } from '../src/pipeline/faces/open.js';
import { attribute } from '../src/pipeline/faces/speakers.js';
import { trackRecording } from '../src/pipeline/faces/track.js';
import { withWorkspace } from '../src/pipeline/workspace.js';
import { inScratchFolder } from './measure.js';

const TURN = 3;
const TURN_FRAMES = TURN * PICTURE_RATE;
const TILE = { width: 320, height: 256 };
/** In audio frames. */
const WORD = 30;

/** A gallery in which tile `i` is heard in turn `i`. In the other turns it plays its clip from `start()`, looped. */
async function compose(file: string, clips: readonly string[], start: () => number): Promise<void> {
  const side = Math.ceil(Math.sqrt(clips.length));
  const all = indices(clips.length);
  const labels = (name: (index: number) => string): string => all.map((index) => `[${name(index)}]`).join('');
  const tiles = all.flatMap((tile) => [
    `[${tile}:v]scale=${TILE.width}:${TILE.height},loop=1:${TURN_FRAMES},split=${all.length}${labels((turn) => `s${tile}_${turn}`)}`,
    ...all.map((turn) => {
      const first = turn === tile ? 0 : start();
      return `[s${tile}_${turn}]trim=start_frame=${first}:end_frame=${first + TURN_FRAMES},setpts=N/${PICTURE_RATE}/TB[t${tile}_${turn}]`;
    }),
    `${labels((turn) => `t${tile}_${turn}`)}concat=n=${all.length},setpts=N/${PICTURE_RATE}/TB[v${tile}]`,
    `[${tile}:a]apad,atrim=end=${TURN}[a${tile}]`,
  ]);
  const layout = all.map((tile) => `${(tile % side) * TILE.width}_${Math.floor(tile / side) * TILE.height}`).join('|');
  const graph = [
    ...tiles,
    `${labels((tile) => `v${tile}`)}xstack=inputs=${all.length}:layout=${layout}:fill=black`,
    `${labels((tile) => `a${tile}`)}concat=n=${all.length}:v=0:a=1`,
  ];
  const inputs = clips.flatMap((clip) => ['-i', `file:${resolve(clip)}`]);
  await runFfmpeg(
    [
      ...inputs,
      '-filter_complex',
      graph.join(';'),
      '-threads',
      '1',
      '-preset',
      'veryfast',
      '-r',
      `${PICTURE_RATE}`,
      file,
    ],
    { name: file },
  );
}

/** Word-long spans from the first loud frame of each turn to its last. */
async function wordsOf(file: string, turns: number): Promise<Interval[]> {
  const { data } = joinFrames(await collect(through(readSamples(file), createLevels())));
  return indices(turns).flatMap((turn) => {
    const first = turn * TURN * FRAME_RATE;
    const levels = data.subarray(first, first + TURN * FRAME_RATE);
    const isLoud = (level: number): boolean => level > Math.max(...levels) - 15;
    const speech = { from: first + levels.findIndex(isLoud), to: first + levels.findLastIndex(isLoud) };
    return splitRange(speech, WORD).map((word) => spanOf(word, FRAME_RATE));
  });
}

/** For each word, whether its speaker alone was credited; nothing where nobody was. */
async function judge(file: string, tiles: number, cache: Cache): Promise<(boolean | undefined)[]> {
  const tracks = openTracks(cache, await trackRecording(file, { cache }));
  if (tracks.participants.length !== tiles)
    throw new Error(`${tracks.participants.length} participants in ${tiles} tiles`);
  const words = await wordsOf(file, tiles);
  const credits = await attribute(file, tracks, words, { cache });
  return credits.map((ids, i) =>
    ids.length === 0 ? undefined : ids.join() === `P${Math.floor(words[i]!.start / TURN) + 1}`,
  );
}

enableFastKernels();
const clips = process.argv.slice(2);

const random = new Random('attribution');
const conditions = { 'at other moments': () => random.integer(TURN_FRAMES), 'at the same moment': () => 0 };
console.log('| Silent tiles talk | Words | Credited | Right among those |\n|---|---|---|---|');
await inScratchFolder((folder) =>
  withWorkspace({ jobs: 1 }, async ({ cache }) => {
    for (const [name, start] of Object.entries(conditions)) {
      const verdicts: (boolean | undefined)[] = [];
      for (const first of indices(clips.length)) {
        const file = join(folder, `${name} ${first}.mp4`);
        await compose(
          file,
          indices(4).map((tile) => clips[(first + tile) % clips.length]!),
          start,
        );
        verdicts.push(...(await judge(file, 4, cache)));
      }
      const credited = verdicts.filter((verdict) => verdict !== undefined);
      const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
      const right = percent(credited.filter(Boolean).length, credited.length);
      console.log(`| ${name} | ${verdicts.length} | ${percent(credited.length, verdicts.length)} | ${right} |`);
    }
  }),
);
