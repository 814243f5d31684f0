import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileError, InputError } from '../core/errors.js';
import type { Seconds } from '../core/interval.js';
import { cutShort, MAX_CHANNELS, tooManyChannels } from './errors.js';
import { PLACEHOLDER_SIZE, readWavHeader } from './wav.js';

/** The first bytes of MP4 and QuickTime, Matroska and WebM, WAV and AVI, FLAC and MP3. */
const SEEKABLE = /^(.{4}(ftyp|moov|mdat|wide|free)|.E\xdf\xa3|RIFF|RF64|fLaC|ID3)/s;
/** Text that would send ffmpeg on to other files: HLS, concat, DASH, IMF and SDP. */
const PLAYLIST = /^(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat version|<\?xml|<MPD|<CompositionPlaylist|v=0\s)/;
/** ffmpeg takes such a name for the pattern of a numbered series of pictures. */
const PICTURE_PATTERN = /%.*\.(png|jpe?g|bmp|tiff?|webp|p[bgp]m|tga)$/is;
/** A Matroska segment of unknown size. */
const OPEN_ENDED = /S\x80g.?\xff/s;

/** A source that is worth giving to ffmpeg. */
export interface Media {
  /** The arguments that open it and nothing else. They end with `-i`'s. */
  readonly input: readonly string[];
  /** Whether its container has one steady clock, on which ffmpeg seeks exactly. MPEG-TS and Ogg do not. */
  readonly seekable: boolean;
  /** Whether it was written as a stream, as by a browser. Such a file rightly stops in the middle of a block. */
  readonly openEnded: boolean;
}

export interface MediaFile extends Media {
  /** Its first bytes. */
  readonly head: Buffer;
  readonly size: number;
}

/** The length that a FLAC file states, or 0. ffmpeg does not complain when the file holds less. */
export function flacDuration({ head }: MediaFile): Seconds {
  if (head.length < 26 || head.toString('latin1', 0, 4) !== 'fLaC') return 0;
  const sampleRate = head.readUIntBE(18, 3) >> 4;
  return sampleRate && (head.readUIntBE(21, 5) % 2 ** 36) / sampleRate;
}

/** Checks what can be checked without starting ffmpeg. */
export function openMedia(file: string): MediaFile {
  const { head, size } = readHead(file);
  const text = head.toString('latin1');
  if (size === 0) throw new InputError(`${file}: is empty`);
  if (PLAYLIST.test(text)) throw new InputError(`${file}: is a playlist or other text; give the recordings themselves`);
  if (/^RIFF.{4}(WAVE|AVI )/s.test(text)) {
    // The stated size leaves out the first 8 bytes, but some recorders count them, so they are not added here.
    const stated = head.readUInt32LE(4);
    if (stated > size + 1 && stated < PLACEHOLDER_SIZE) throw cutShort(file);
    // ffmpeg 6 and 7 fail on so many without saying why.
    if ((readWavHeader(head)?.channels ?? 0) > MAX_CHANNELS) throw tooManyChannels(file);
  }
  const literal = PICTURE_PATTERN.test(resolve(file)) ? ['-f', 'image2', '-pattern_type', 'none'] : [];
  return {
    head,
    size,
    input: [...literal, '-threads', '1', '-protocol_whitelist', 'file', '-i', `file:${resolve(file)}`],
    seekable: SEEKABLE.test(text),
    openEnded: OPEN_ENDED.test(text.slice(0, 64)),
  };
}

/** The same, but nothing for an unusable file, whose fault is reported when it is read on its own. */
export function openMediaIfUsable(file: string): MediaFile | undefined {
  try {
    return openMedia(file);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function readHead(file: string): { head: Buffer; size: number } {
  try {
    const stats = statSync(file);
    if (!stats.isFile())
      throw new InputError(`${file}: is ${stats.isDirectory() ? 'a folder' : 'a pipe or device'}, not a file`);
    const head = Buffer.alloc(1024);
    const descriptor = openSync(file, 'r');
    try {
      return { head: head.subarray(0, readSync(descriptor, head)), size: stats.size };
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    throw fileError(file, error);
  }
}
