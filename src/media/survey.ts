import { InputError } from '../core/errors.js';
import type { Seconds } from '../core/interval.js';
import { notInstalled } from './errors.js';
import { runFfmpeg, STALL } from './ffmpeg.js';
import { openMediaIfUsable } from './source.js';

export interface Outline {
  /** To a hundredth of a second. */
  readonly duration: Seconds;
  /** Of all sound tracks together. */
  readonly channels: number;
  readonly hasPicture: boolean;
}

/**
 * Outlines many files with one start of ffmpeg, which takes far longer than opening a short clip. It reads the listing
 * that ffmpeg prints for people, so it answers only for plain cases: ask `probe` about a file that is not in the result.
 */
export async function survey(files: readonly string[], signal?: AbortSignal): Promise<Map<string, Outline>> {
  const outlines = new Map<string, Outline>();
  let rest = files.flatMap((file) => {
    const input = inputOf(file);
    return input ? { file, input } : [];
  });
  while (rest.length > 0) {
    const listings = await listInputs(
      rest.flatMap(({ input }) => input),
      rest[0]!.file,
      signal,
    );
    for (const [index, listing] of listings.entries()) {
      const outline = parseListing(listing);
      if (outline && rest[index]) outlines.set(rest[index].file, outline);
    }
    // ffmpeg stops at the first file that it cannot open.
    rest = rest.slice(listings.length + 1);
  }
  return outlines;
}

function inputOf(file: string): readonly string[] | undefined {
  // A line end in a name would pass for one of the listing's.
  return /[\r\n]/.test(file) ? undefined : openMediaIfUsable(file)?.input;
}

async function listInputs(inputs: readonly string[], name: string, signal?: AbortSignal): Promise<string[]> {
  let log = '';
  const onLog = (text: string): void => {
    log += text;
  };
  // Without an output, ffmpeg always ends with an error.
  await runFfmpeg(['-hide_banner', '-v', 'info', ...inputs], { name, signal, stall: STALL, onLog }).catch((error) => {
    if (!(error instanceof InputError) || error.message === notInstalled(name, 'ffmpeg').message) throw error;
  });
  return log.split(/^Input #(?=\d+, )/m).slice(1);
}

function parseListing(listing: string): Outline | undefined {
  const [, hours, minutes, seconds] = /^ {2}Duration: (\d+):(\d\d):(\d\d\.\d\d),/m.exec(listing) ?? [];
  const streams = listing.match(/^ {2,4}Stream #.*/gm) ?? [];
  const channels = streams
    .filter((stream) => stream.includes(': Audio: '))
    .map((stream) => (stream.includes(' Hz, mono,') ? 1 : stream.includes(' Hz, stereo,') ? 2 : Number.NaN))
    .reduce((total, count) => total + count, 0);
  const duration = Math.round((Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * 100) / 100;
  // Stills, which have no sound, are listed with the length of one frame.
  if (!(duration > 0 && channels > 0)) return undefined;
  const hasPicture = streams.some((stream) => stream.includes(': Video: ') && !stream.includes('(attached pic)'));
  return { duration, channels, hasPicture };
}
