import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { groupBy } from '../../core/collections.js';
import type { VocalEvent } from '../../core/events.js';
import { coveringRange, frameRange, PICTURE_RATE, SAMPLE_RATE, type Samples, spanOf } from '../../core/frames.js';
import { byTime, type Interval } from '../../core/interval.js';
import { bytesOf } from '../../core/typed-arrays.js';
import { unlessMissing } from '../../media/errors.js';
import { pictureSize } from '../../media/pictures.js';
import { readSamples } from '../../media/samples.js';
import { wavFile } from '../../media/wav.js';
import type { Detection, Voice } from '../../pipeline/detection/detection.js';
import { encodeVideo, everyPicture } from './encode.js';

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
async function* cut(blocks: Samples, clips: readonly Clip[]): AsyncGenerator<{ clip: Clip; samples: Float32Array }> {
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

/** Fills a folder with a file for each event: an MP4 where the recording has a picture, and otherwise a WAV. */
export async function writeClips(
  { media, events, voices }: Detection,
  folder: string,
  signal?: AbortSignal,
): Promise<void> {
  await mkdir(folder);
  const size = events.length > 0 ? await unlessMissing(pictureSize(media, signal)) : undefined;
  const clips = events.map((event, index) => ({
    ...(size ? spanOf(coveringRange(event, PICTURE_RATE), PICTURE_RATE) : event),
    path: join(folder, clipName(event, index)),
    voice: voiceOf(event, voices),
  }));
  const hasSound = voices.some(({ levels }) => levels);
  for (const [voice, own] of groupBy(clips, (clip) => clip.voice)) {
    const { file, ...part } = voice?.source ?? { file: media };
    for await (const { clip, samples } of cut(hasSound ? readSamples(file, { ...part, signal }) : [], own)) {
      if (!size) {
        // Starting ffmpeg for each would take a hundred times as long.
        await writeFile(`${clip.path}.wav`, wavFile(samples));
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
