import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../core/collections.js';
import type { VocalEvent } from '../../core/events.js';
import { frameRange, PICTURE_RATE, SAMPLE_RATE, spanOf } from '../../core/frames.js';
import { byTime, type Interval } from '../../core/interval.js';
import { readSamples } from '../../media/samples.js';
import type { Detection, Voice } from '../../pipeline/detection/detection.js';
import { bytesOf, encodeVideo, everyPicture, pictureSize } from './encode.js';

/** Characters of a label or of the participants in a file's name. Two such parts stay within any system's limit. */
const LONGEST_PART = 24;

interface Clip extends Interval {
  /** Without an ending. */
  readonly path: string;
  readonly voice?: Voice;
}

/** A name that sorts by time and is plain on every system, such as `0007_83.52s_laughter_Anna`. */
function clipName({ start, label, participants }: VocalEvent, index: number): string {
  const plain = (text: string): string =>
    [...(text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-')].slice(0, LONGEST_PART).join('');
  const parts = [`${index + 1}`.padStart(4, '0'), `${start.toFixed(2)}s`, plain(label), plain(participants.join(' '))];
  return parts.filter(Boolean).join('_');
}

/** The sound of the first who made an event and has one of their own, or else the mix. */
function voiceOf({ participants }: VocalEvent, voices: readonly Voice[]): Voice | undefined {
  const heard = voices.filter(({ levels }) => levels);
  return (
    heard.find(({ participant }) => participant !== undefined && participants.includes(participant)) ??
    heard.find(({ participant }) => participant === undefined)
  );
}

/** The samples of each clip, cut in one pass over the sound. Where the sound ends early, silence follows. */
async function* cut(
  blocks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  clips: readonly Clip[],
): AsyncGenerator<{ clip: Clip; samples: Float32Array }> {
  const waiting = clips.toSorted(byTime).reverse();
  const begin = (clip: Clip): { clip: Clip; from: number; to: number; samples: Float32Array } => {
    const { from, to } = frameRange(clip, SAMPLE_RATE);
    return { clip, from, to, samples: new Float32Array(to - from) };
  };
  let open: ReturnType<typeof begin>[] = [];
  let position = 0;
  for await (const block of blocks) {
    const end = position + block.length;
    while (waiting.length > 0 && waiting.at(-1)!.start * SAMPLE_RATE < end) open.push(begin(waiting.pop()!));
    for (const { from, to, samples } of open)
      samples.set(block.subarray(Math.max(0, from - position), to - position), Math.max(0, position - from));
    yield* open.filter(({ to }) => to <= end);
    open = open.filter(({ to }) => to > end);
    if (open.length + waiting.length === 0) return;
    position = end;
  }
  yield* open;
  for (const clip of waiting) yield begin(clip);
}

/** A mono WAV file of 16-bit samples. Starting ffmpeg for each would take a hundred times as long. */
function wav(samples: Float32Array): Buffer {
  const file = Buffer.alloc(44 + 2 * samples.length);
  file.write('RIFF....WAVEfmt ....................data');
  const [pcmInMono, twoBytesOf16Bits] = [0x0001_0001, 0x0010_0002];
  const fields = {
    4: file.length - 8,
    16: 16,
    20: pcmInMono,
    24: SAMPLE_RATE,
    28: 2 * SAMPLE_RATE,
    32: twoBytesOf16Bits,
    40: file.length - 44,
  };
  for (const [offset, value] of Object.entries(fields)) file.writeUInt32LE(value, Number(offset));
  for (const [index, sample] of samples.entries())
    file.writeInt16LE(Math.round(32767 * Math.max(-1, Math.min(1, sample))), 44 + 2 * index);
  return file;
}

/** The whole pictures that cover a span. */
function inWholePictures({ start, end }: Interval): Interval {
  // The margin keeps a time that lies on a picture's edge from rounding to the next.
  const range = { from: Math.floor(start * PICTURE_RATE + 1e-6), to: Math.ceil(end * PICTURE_RATE - 1e-6) };
  return spanOf(range, PICTURE_RATE);
}

/** Fills a folder with a file for each event: an MP4 where the recording has a picture, and otherwise a WAV. */
export async function writeClips(
  { media, events, voices }: Detection,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  await mkdir(folder);
  const size = events.length > 0 ? await pictureSize(media, signal) : undefined;
  const clips = events.map((event, index) => ({
    ...(size ? inWholePictures(event) : event),
    path: join(folder, clipName(event, index)),
    voice: voiceOf(event, voices),
  }));
  const hasSound = voices.some(({ levels }) => levels);
  for (const [voice, own] of groupBy(clips, (clip) => clip.voice)) {
    const { file, ...part } = voice?.source ?? { file: media };
    for await (const { clip, samples } of cut(hasSound ? readSamples(file, { ...part, signal }) : [], own)) {
      if (!size) {
        await writeFile(`${clip.path}.wav`, wav(samples));
        continue;
      }
      const sound = `${clip.path}.sound`;
      await writeFile(sound, bytesOf(samples));
      const pictures = everyPicture(media, size, frameRange(clip, PICTURE_RATE), signal);
      await encodeVideo(`${clip.path}.mp4`, { size, pictures, sound }, signal);
      await rm(sound);
    }
  }
}
