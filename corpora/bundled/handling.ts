// The noise of people putting on microphones and shuffling papers, and the breathy laughs that must be told from it.

import { writeFileSync } from 'node:fs';
import { convolution, randomEqualiser } from '../../src/audio/degrade/filters.js';
import { colouredNoise } from '../../src/audio/degrade/noise.js';
import { collect } from '../../src/core/collections.js';
import { SAMPLE_RATE } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { joinFloats } from '../../src/core/typed-arrays.js';
import { readSamples } from '../../src/media/samples.js';
import { wavFile } from '../../src/media/wav.js';
import { fumble, knock, rustle } from '../../src/pipeline/synthesis/noises.js';
import { addInto, amplified, applied, normalised, silence } from '../../src/pipeline/synthesis/sound.js';
import type { NewRow } from './rows.js';

const SECONDS = 60;
const STRETCH = 10;
/** Decibels of full scale: where `corpus synthesise` puts loud speech. */
const SPEECH_LEVEL = -26;

function handlingNoise(random: Random): Float32Array {
  const samples = silence(SECONDS);
  addInto(samples, amplified(colouredNoise(-random.uniform(1, 8), random)(samples.length), -random.uniform(22, 45)), 0);
  for (let start = 0; start < SECONDS; start += STRETCH) {
    const [gap, decibels] = [random.logUniform(0.4, 3), -random.uniform(0, 20)];
    for (let time = start; time < start + STRETCH; time += random.uniform(0, gap)) {
      const noise = random.pick([fumble, fumble, knock, knock, knock, rustle])(random);
      addInto(samples, amplified(noise, decibels - random.uniform(0, 18)), time);
    }
  }
  return samples;
}

/** A laugh that is only breath: a few sharp puffs through the nose or mouth. */
function snort(random: Random): Float32Array {
  const [count, beat, ring] = [1 + random.integer(4), random.uniform(0.12, 0.24), random.logUniform(0.04, 0.2)];
  const puffs = colouredNoise(
    -random.uniform(0, 5),
    random,
  )(silence(count * beat + 2 * ring).length).map((sample, i) => {
    const time = i / SAMPLE_RATE;
    const puff = Math.min(count - 1, Math.floor(time / beat));
    const since = time - puff * beat;
    return sample * 0.75 ** puff * (0.1 + Math.min(1, since / 0.02) * Math.exp(-since / ring));
  });
  return normalised(applied(convolution(randomEqualiser(12, random)), puffs));
}

/** Writes a minute of it to `file`: alone, or with breathy laughs under the conversation whose rows are given. */
export async function writeHandling(file: string, index: number, under: readonly NewRow[]): Promise<NewRow[]> {
  const talk = under[0] && joinFloats(await collect(readSamples(under[0].file)));
  const random = new Random('handling', index);
  const samples = amplified(handlingNoise(random), SPEECH_LEVEL - (talk ? 8 : 0));
  const rows = under.filter(({ label }) => label).map((row) => ({ ...row, file }));
  const common = { file, speaker: 'synthetic', split: 'train' } as const;
  if (talk) addInto(samples, talk, 0);
  for (let start = random.uniform(1, 4); talk && start < SECONDS - 2; start += random.uniform(2, 7)) {
    const laugh = snort(random);
    addInto(samples, amplified(laugh, SPEECH_LEVEL - random.uniform(4, 20)), start);
    rows.push({ ...common, start, end: start + laugh.length / SAMPLE_RATE, label: 'laughter' });
  }
  writeFileSync(file, wavFile(samples));
  return talk ? rows : [{ ...common, start: 0, end: 0, label: '' }];
}
