// The `audio` and `compare` descriptor sets. An `open` function builds one analysis's tables in a block of memory. The
// functions that take it keep nothing of a stream between calls, so any number of streams share it.
import { AudioSet } from './descriptors/audio-set';
import { LongFrames } from './descriptors/long-frames';
import { ShortFrames } from './descriptors/short-frames';
import { Carried, VOICE_WIDTH, VoiceQuality } from './descriptors/voice-quality';
import { Arena } from './sound/arena';
import { HOP } from './sound/windows';

export { differentiateRows, smoothRows } from './descriptors/contours';

export function openAudio(block: usize, bytes: usize): AudioSet {
  return new AudioSet(new Arena(block, bytes));
}

export function openShort(block: usize, bytes: usize): ShortFrames {
  return new ShortFrames(new Arena(block, bytes));
}

export function openLong(block: usize, bytes: usize): LongFrames {
  return new LongFrames(new Arena(block, bytes));
}

export function openVoice(block: usize, bytes: usize): VoiceQuality {
  return new VoiceQuality(new Arena(block, bytes));
}

export function measureAudio(analysis: AudioSet, samples: usize, rows: usize): void {
  analysis.measure(samples, rows);
}

export function measureShort(analysis: ShortFrames, samples: usize, rows: usize): void {
  analysis.measure(samples, rows);
}

export function measureLong(analysis: LongFrames, samples: usize, rows: usize): void {
  analysis.measure(samples, rows);
}

export function filterRasta(analysis: ShortFrames, rows: usize, count: i32, firstFrame: i32, state: usize): void {
  analysis.filterRasta(rows, count, firstFrame, state);
}

export function measureVoice(analysis: VoiceQuality, samples: usize, rows: usize, count: i32, carried: Carried): void {
  for (let t = 0; t < count; t++) analysis.measure(samples + 4 * HOP * t, rows + 4 * VOICE_WIDTH * t, carried);
}
