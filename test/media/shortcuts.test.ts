// The ways of reading sound that spare starts of ffmpeg must give the bits that it would have given.
import { describe, expect, it } from 'vitest';
import { readyWav } from '../../src/media/ready-wav.js';
import { scratchFolder } from '../support/files.js';
import { CHIRP, maker, samplesOf, sound } from './support.js';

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
