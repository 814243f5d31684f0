import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { InputError } from '../../src/core/errors.js';
import { packagePath } from '../../src/core/package.js';
import { explainFailure, MissingStreamError } from '../../src/media/errors.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { probe } from '../../src/media/probe.js';
import { readSamples } from '../../src/media/samples.js';
import { scratchFolder } from '../support/files.js';
import { maker, PICTURES, picturesOf, programsWith, samplesOf, sound } from './support.js';

const folder = scratchFolder();
const make = maker(folder);

function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function halved(name, args) {
  const bytes = readFileSync(make(name, args));
  return write(name, bytes.subarray(0, bytes.length >> 1));
}

async function expectRefusal(file, reading, cause) {
  const error = await reading.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(cause);
  expect(error.message.startsWith(`${file}: `) && !error.message.includes('\n')).toBe(true);
}

afterEach(() => vi.unstubAllEnvs());

describe('a file that cannot be used', () => {
  it.each([
    ['an absent one', () => join(folder, 'absent.wav'), /no such file/],
    ['a URL', () => 'http://127.0.0.1:1/a.wav', /no such file/],
    ['a folder', () => folder, /is a folder/],
    ['an empty one', () => write('empty.mp4', ''), /is empty/],
    ['text', () => write('text.wav', 'not sound\n'.repeat(50)), /cannot read it \(.*Invalid data|invalid start code/],
    ['a playlist', () => write('list.mp4', '#EXTM3U\n#EXTINF:1,\nother.ts\n'), /is a playlist/],
    ['a concat list', () => write('list.wav', 'ffconcat version 1.0\nfile other.wav\n'), /is a playlist/],
    ['half an MP4', () => halved('half.m4a', sound()), /cut short/],
    ['half an MP4 with its index first', () => halved('fast.m4a', `${sound()} -movflags faststart`), /cut short/],
    ['half a Matroska file', () => halved('half.mka', `${sound()} -c:a pcm_s16le`), /cut short/],
    ['half a FLAC', () => halved('half.flac', sound()), /cut short/],
    ['half a WAV', () => halved('half.wav', sound()), /cut short/],
    ['a WAV without samples', () => make('none.wav', `${sound()} -af atrim=start=7`), /empty/],
  ])('is named, with the cause: %s', async (_, create, cause) => {
    const file = create();
    await expectRefusal(file, samplesOf(file), cause);
  });

  it("does not include a browser's recording that stops in the middle of a block", async () => {
    const file = halved('browser.mka', `${sound()} -c:a pcm_s16le -live 1`);
    expect((await samplesOf(file)).length / 16000).toBeCloseTo(3, 0);
  });

  it('names an encoder that this ffmpeg lacks', () => {
    expect(explainFailure('clip.mp4', "Unrecognized option 'preset'.\n", '').message).toMatch(/no libx264 encoder/);
  });

  it('tells a missing stream, and takes cover art for no picture', async () => {
    make('cover.png', `${PICTURES} -frames:v 1`);
    const song = make('song.flac', `${sound()} -i cover.png -map 0 -map 1 -c:v copy -disposition:v attached_pic`);
    await expect(picturesOf(song)).rejects.toEqual(new MissingStreamError(song, 'video'));
    expect((await probe(song)).video).toBeUndefined();
    const mute = make('mute.mp4', `${PICTURES} -t 1`);
    await expect(samplesOf(mute)).rejects.toEqual(new MissingStreamError(mute, 'audio'));
  });

  it('is refused past the limits', async () => {
    const huge = write('huge.pgm', Buffer.concat([Buffer.from('P5 9000 9000 255\n'), Buffer.alloc(9000)]));
    await expectRefusal(huge, picturesOf(huge), /more pixels than 8192 x 8192/);
    const bytes = readFileSync(make('many.wav', sound()));
    bytes.writeUInt16LE(100, 22);
    bytes.writeUInt16LE(200, 32);
    const many = write('many.wav', bytes);
    await expectRefusal(many, samplesOf(many), /more than 64 audio channels/);
  });

  it('says when ffmpeg is missing', async () => {
    const file = make('fine.flac', sound());
    vi.stubEnv('PATH', folder);
    await expectRefusal(file, samplesOf(file), /needs ffmpeg, which is not on the PATH/);
  });
});

describe.runIf(process.platform === 'linux')('no ffmpeg is left', () => {
  /** A named pipe that nobody writes to: ffmpeg hangs in opening it. */
  function hang(name) {
    execFileSync('mkfifo', [join(folder, name)]);
    return ['-i', `file:${join(folder, name)}`, '-f', 'null', '-'];
  }

  it('after a stall', async () => {
    await expectRefusal('a.wav', runFfmpeg(hang('stall'), { name: 'a.wav', stall: 0.2 }), /gave nothing for 0.2 s/);
    expect(programsWith(folder)).toEqual([]);
  });

  it('after an abort, or a reader that stops early', async () => {
    const signal = AbortSignal.timeout(100);
    await expect(runFfmpeg(hang('abort'), { name: 'a.wav', signal })).rejects.toHaveProperty('name', 'TimeoutError');
    for await (const _ of readSamples(make('long.wav', sound('0', 30)))) break;
    expect(programsWith(folder)).toEqual([]);
  });

  it('after kill -9, even one that hangs', async () => {
    const script = `import(${JSON.stringify(packagePath('dist/media/ffmpeg.js'))})
      .then(({ runFfmpeg }) => runFfmpeg(JSON.parse(process.env.ARGS), { name: 'a.wav' }))`;
    const parent = spawn(process.execPath, ['-e', script], {
      env: { ...process.env, ARGS: JSON.stringify(hang('kill')) },
    });
    await vi.waitFor(() => expect(programsWith(folder)).toEqual(['ffmpeg']), 20_000);
    parent.kill('SIGKILL');
    await once(parent, 'exit');
    await vi.waitFor(() => expect(programsWith(folder)).toEqual([]), 5000);
  });
});
