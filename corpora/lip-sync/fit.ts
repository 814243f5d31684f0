// Fits models/lip-sync.json: the ridge regression from a sound's spectrum to its speaker's mouth movement.
// Usage: npx tsx corpora/lip-sync/fit.ts FOLDER...
// Each folder holds clips of one face that talks. The folders weigh the same, however many clips they hold.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { indices, sum } from '../../src/core/collections.js';
import { rowOf } from '../../src/core/frames.js';
import { packagePath } from '../../src/core/package.js';
import type { Cache } from '../../src/pipeline/cache/cache.js';
import { openTracks } from '../../src/pipeline/faces/open.js';
import { openBands } from '../../src/pipeline/faces/speakers.js';
import { trackRecording } from '../../src/pipeline/faces/track.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { principalAxes } from '../../src/video/basis.js';
import { MOUTH_COLUMNS, mouthFrames, movement, soundContext } from '../../src/video/lip-sync.js';

/** As a share of the inputs' mean variance. */
const RIDGE = 0.05;

interface Example {
  readonly sound: Float32Array;
  readonly mouth: Float32Array;
  readonly weight: number;
}

/** A clip's frames, unless some lack the face. */
async function examplesOf(file: string, weight: number, cache: Cache): Promise<Example[]> {
  const tracks = openTracks(cache, await trackRecording(file, { cache }));
  const range = { from: 0, to: tracks.frames };
  if (tracks.participants.length !== 1) return [];
  const mouth = movement(mouthFrames(tracks.points('P1', range)));
  if (mouth.valid!.includes(0)) return [];
  const sound = soundContext(await openBands(file, { cache }), range);
  return indices(tracks.frames).map((row) => ({ sound: rowOf(sound, row), mouth: rowOf(mouth, row), weight }));
}

async function fit(examples: readonly Example[]): Promise<number[][]> {
  const inputs = indices(examples[0]!.sound.length);
  const moments = (other: (example: Example) => number): number[] =>
    inputs.map((i) => sum(examples.map((example) => example.weight * example.sound[i]! * other(example))));
  const axes = await principalAxes(inputs.map((j) => moments(({ sound }) => sound[j]!)));
  const ridge = (RIDGE * sum(axes.map(({ variance }) => variance))) / axes.length;
  return MOUTH_COLUMNS.map((_, column) => {
    const target = moments(({ mouth }) => mouth[column]!);
    const steps = axes.map(
      ({ direction, variance }) => sum(target.map((t, i) => t * direction[i]!)) / (variance + ridge),
    );
    return inputs.map((i) => Number(sum(axes.map(({ direction }, k) => steps[k]! * direction[i]!)).toPrecision(3)));
  });
}

await withWorkspace({ jobs: 1 }, async ({ cache }) => {
  const examples: Example[] = [];
  for (const folder of process.argv.slice(2)) {
    const names = readdirSync(folder).sort();
    for (const name of names) examples.push(...(await examplesOf(join(folder, name), 1 / names.length, cache)));
  }
  writeFileSync(
    packagePath('models', 'lip-sync.json'),
    `${JSON.stringify({ version: 1, weights: await fit(examples) })}\n`,
  );
});
