import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { beforeAll, describe, expect, it } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { probe } from '../../src/media/probe.js';
import { scratchFolder } from '../support/files.js';
import { maker, PICTURES, picturesOf, sound } from './support.js';

const folder = scratchFolder();
const make = maker(folder);
const LOSSLESS = '-c:v libx264 -preset ultrafast -qp 0 -g 50';

/** Each picture shows the frame that `shown` gives for its number. */
function expectFrames(pictures, frames, shown = (frame) => frame, size = [64, 48]) {
  expect(pictures.map(({ frame }) => frame)).toEqual(frames);
  for (const { frame, width, height, left, right } of pictures) {
    expect([width, height]).toEqual(size);
    expect(Math.abs(left - 20 - shown(frame)), `frame ${frame}`).toBeLessThanOrEqual(1);
    expect(Math.abs(right - 200)).toBeLessThanOrEqual(1);
  }
}
const range = (from, to) => indices(to - from).map((index) => from + index);

describe('readPictures', () => {
  let reference: string;
  beforeAll(() => {
    reference = make('reference.mkv', `${PICTURES} ${sound()} ${LOSSLESS} -c:a pcm_s16le`);
  });

  it('gives every frame, or those of a span', async () => {
    const pictures = await picturesOf(reference);
    expect(pictures.map(({ frame, left }) => [frame, left])).toEqual(indices(150).map((frame) => [frame, 20 + frame]));
    expect(await picturesOf(reference, { span: { start: 3.2, end: 4 } })).toEqual(pictures.slice(80, 100));
  });

  it.each([
    ['ten-bit.mkv', '-pix_fmt yuv422p10le -c:v ffv1'],
    ['full-range.mp4', `-pix_fmt yuvj420p ${LOSSLESS}`],
    ['fifty.mp4', `-vf fps=50 ${LOSSLESS}`],
    ['anamorphic.mp4', `-vf scale=32:48,setsar=2 ${LOSSLESS}`],
  ])('gives the same pictures from %s', async (name, args) => {
    const file = make(name, `-i reference.mkv -an ${args}`);
    expectFrames(await picturesOf(file), range(0, 150));
    expect(await probe(file)).toEqual({ duration: 6, video: { width: 64, height: 48, still: false } });
  });

  it('turns a rotated video upright', async () => {
    make('side.mp4', `-i reference.mkv -an -vf transpose=1 ${LOSSLESS}`);
    let file: string;
    try {
      file = make('rotated.mp4', '-display_rotation 90 -i side.mp4 -c copy');
    } catch {
      file = make('rotated.mp4', '-i side.mp4 -c copy -metadata:s:v rotate=90');
    }
    expectFrames(await picturesOf(file), range(0, 150));
    expect((await probe(file)).video).toEqual({ width: 64, height: 48, still: false });
  });

  it.each([
    ['late.mkv', '-c:a copy'],
    ['late.ts', '-c:a s302m -ar 48000 -ac 2 -strict -2'],
  ])('leaves out the frames before the picture starts in %s', async (name, audio) => {
    const file = make(name, `-i reference.mkv -vf trim=start=2 ${LOSSLESS} ${audio}`);
    expectFrames(await picturesOf(file), range(50, 150));
    expectFrames(await picturesOf(file, { span: { start: 5, end: 5.2 } }), range(125, 130));
  });

  it('holds a picture until the next, also at the start of a span', async () => {
    const file = make('variable.mkv', `-i reference.mkv -an -vf select=not(between(n\\,41\\,99)) ${LOSSLESS}`);
    const shown = (frame) => (frame > 40 && frame < 100 ? 40 : frame);
    expectFrames(await picturesOf(file), range(0, 150), shown);
    expectFrames(await picturesOf(file, { span: { start: 3, end: 5 } }), range(75, 125), shown);
  });

  it('keeps the first size, and the clock, when the size changes', async () => {
    const big = make('big.h264', `-i reference.mkv -vf trim=end=3 ${LOSSLESS}`);
    const small = make('small.h264', `-i reference.mkv -vf trim=start=3,setpts=N/25/TB,scale=32:24 ${LOSSLESS}`);
    writeFileSync(join(folder, 'change.h264'), Buffer.concat([readFileSync(big), readFileSync(small)]));
    const file = make('change.avi', '-r 25 -i change.h264 -c copy');
    expectFrames(await picturesOf(file), range(0, 150));
    expectFrames(await picturesOf(file, { span: { start: 4, end: 5 } }), range(100, 125));
  });

  describe('of a still', () => {
    // Black on the left and white on the right, 65 x 47.
    const grey = Buffer.from(indices(65 * 47).map((i) => (i % 65 < 32 ? 0 : 255)));
    const image = () => sharp(grey, { raw: { width: 65, height: 47, channels: 1 } });

    it.each([
      ['100%d.png', () => image()],
      ['grey.png', () => image().toColourspace('b-w')],
      ['alpha.png', () => image().ensureAlpha()],
      ['plain.jpg', () => image()],
      ['mirrored.jpg', () => image().flop().withMetadata({ orientation: 2 })],
      ['exif.jpg', () => image().rotate(270).withMetadata({ orientation: 6 })],
    ])('gives %s as one upright frame', async (name, build) => {
      const file = join(folder, name);
      await build().toFile(file);
      const bytes = 65 * 47 + 2 * 33 * 24;
      expect(await picturesOf(file)).toEqual([{ frame: 0, width: 65, height: 47, bytes, left: 16, right: 235 }]);
      expect(await probe(file)).toEqual({ video: { width: 65, height: 47, still: true } });
    });
  });
});
