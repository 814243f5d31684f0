// The ways of reading sound that spare starts of ffmpeg must give the bits that it would have given.
import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readyWav } from '../../src/media/ready-wav.js';
import { decodeTogether } from '../../src/media/together.js';
import { scratchFolder } from '../support/files.js';
import { CHIRP, maker, PICTURES, samplesOf, sound } from './support.js';

const folder = scratchFolder();
const make = maker(folder);
const bits = async (file, options?) => Buffer.from((await samplesOf(file, options)).buffer);

describe('a WAV file at 16 kHz', () => {
  it.each(['s16le', 's24le', 's32le', 'f32le'])('of %s samples reads as from another container', async (format) => {
    const wav = make(`${format}.wav`, `${sound(`${CHIRP}|random(0)-0.5|0.999`, 4.503)} -c:a pcm_${format}`);
    const copy = make(`${format}.nut`, `-i ${wav} -c copy`);
    expect([readyWav(wav)?.format, readyWav(copy)]).toEqual([format, undefined]);
    for (const options of [{}, { channel: 1, span: { start: 4.1, end: 9 } }])
      expect((await bits(wav, options)).equals(await bits(copy, options))).toBe(true);
  });
});

describe('clips that are decoded together', () => {
  const clipOf = (file) => ({ file, target: `${file}.decoded` });
  const clips = [
    make('late.mp4', `${PICTURES} -itsoffset 0.7 ${sound()} -ar 44100`),
    make('stereo.mp3', `${sound(`${CHIRP}|0.1*random(0)`)} -ar 48000`),
    make('tracks.mkv', `${sound()} ${sound('0.1*random(0)', 3)} -map 0 -map 1 -output_ts_offset 5 -c:a flac`),
  ].map(clipOf);

  it('give the samples of each alone, and leave out one that is long', async () => {
    const long = clipOf(make('long.flac', sound('0', 70)));
    expect(await decodeTogether([long, ...clips])).toEqual(clips);
    for (const { file, target } of clips) {
      const decoded = { file, packets: readFileSync(target) };
      expect((await bits(file, { decoded })).equals(await bits(file))).toBe(true);
    }
  });

  it('are all left to be decoded alone when one is cut short', async () => {
    const cut = `${clips[2].file}.cut.mkv`;
    writeFileSync(cut, readFileSync(clips[2].file).subarray(0, 40_000));
    expect(await decodeTogether([clipOf(cut), { ...clips[0], target: `${cut}.other` }])).toEqual([]);
  });
});
