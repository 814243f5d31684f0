// Synthetic talk with known labels, as WAV files and corpora.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { indices } from '../../src/core/collections.js';
import { Random } from '../../src/core/random.js';
import { csvText } from '../../src/corpus/csv.js';
import { train } from '../../src/index.js';
import { DEMO_CLASSES, writeScript } from '../../src/pipeline/demo/script.js';
import { randomVoice, speak } from '../../src/pipeline/demo/voice.js';

/** 16-bit WAV bytes at 16 kHz, with a channel for each array. */
export function wav(...channels) {
  const length = Math.max(...channels.map((samples) => samples.length));
  const pcm = new Int16Array(length * channels.length);
  for (const [channel, samples] of channels.entries())
    for (let n = 0; n < samples.length; n++)
      pcm[n * channels.length + channel] = Math.round(32767 * Math.max(-1, Math.min(1, samples[n])));
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0............\x10\0data....', 'latin1');
  header.writeUInt32LE(36 + pcm.byteLength, 4);
  header.writeUInt16LE(channels.length, 22);
  header.writeUInt32LE(16_000, 24);
  header.writeUInt32LE(32_000 * channels.length, 28);
  header.writeUInt16LE(2 * channels.length, 32);
  header.writeUInt32LE(pcm.byteLength, 40);
  return Buffer.concat([header, Buffer.from(pcm.buffer)]);
}

/** One person saying each class `rounds` times. */
export function talk(person, rounds = 3) {
  const random = new Random('talk', person);
  const script = writeScript(random.shuffled(indices(rounds).flatMap(() => DEMO_CLASSES)), random);
  return {
    utterances: script.utterances,
    samples: speak(script, randomVoice(random.fork('voice')), random.fork('noise')),
  };
}

/** A corpus of `people` speakers, `s0.wav` and so on. `columns` gives further cells for a speaker's rows. */
export function talkCorpus(folder, people, columns = (_person) => ({})) {
  const rows = indices(people).flatMap((person) => {
    const { utterances, samples } = talk(person);
    writeFileSync(join(folder, `s${person}.wav`), wav(samples));
    const more = Object.values(columns(person));
    return utterances.map(({ start, end, label }) => [
      `s${person}.wav`,
      start.toFixed(2),
      end.toFixed(2),
      label,
      `s${person}`,
      ...more,
    ]);
  });
  const path = join(folder, 'labels.csv');
  writeFileSync(path, csvText([['file', 'start', 'end', 'label', 'speaker', ...Object.keys(columns(0))], ...rows]));
  return path;
}

/** A forward detector that learns this talk in a second or two. */
export const QUICK_DETECTOR = {
  recipe: 'sewa',
  set: {
    voice: 'mel',
    network: { layers: [16], bidirectional: false, delay: 10 },
    training: { epochs: 15, batch: 2 },
    frames: { utterance: 3, smoothing: 0 },
  },
};

/** Trains a detector of every utterance, whose events are therefore known, and gives its path. */
export async function trainSoundDetector(folder, run) {
  const corpus = talkCorpus(folder, 5);
  writeFileSync(corpus, readFileSync(corpus, 'utf8').replaceAll(/garbage|laughter|filler|consent/g, 'sound'));
  const out = join(folder, 'sound.safetensors');
  await train({ ...run, ...QUICK_DETECTOR, corpus, all: true, out });
  return out;
}
