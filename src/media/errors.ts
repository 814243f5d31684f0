import { InputError } from '../core/errors.js';

export type StreamKind = 'audio' | 'video';

/** The file is readable, but has no sound or no picture. A caller that can do without one catches this. */
export class MissingStreamError extends InputError {
  override readonly name: string = 'MissingStreamError';

  constructor(
    file: string,
    readonly stream: StreamKind,
  ) {
    super(`${file}: has no ${stream === 'audio' ? 'sound' : 'picture'} (no ${stream} stream)`);
  }
}

/** The result of some reading, or nothing where the file lacks the stream. */
export async function unlessMissing<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof MissingStreamError) return undefined;
    throw error;
  }
}

/** The file holds a stream in a codec that this ffmpeg was built without. */
export class CodecError extends InputError {}

export const MAX_CHANNELS = 64;
export const MAX_PIXELS = 8192 * 8192;

export function tooManyChannels(file: string): InputError {
  return new InputError(`${file}: has more than ${MAX_CHANNELS} audio channels; save the ones that you need`);
}

export function tooManyPixels(file: string): InputError {
  return new InputError(`${file}: a picture has more pixels than 8192 x 8192; scale it down`);
}

export function cutShort(file: string): InputError {
  return new InputError(
    `${file}: is cut short; copy it again, or save what is left with "ffmpeg -i FILE -c copy NEW_FILE"`,
  );
}

/** Whether ffmpeg's log says that the file ended early. It exits with status 0 all the same. */
export function reportsTruncation(log: string): boolean {
  return /partial file|File ended prematurely/.test(log);
}

/** The encoders that we use and that some builds leave out, each with the first of its options that we give. */
const ENCODER_OPTIONS = { libopus: 'application', libx264: 'preset' };

/** One line for a user from the log of a failed ffmpeg or ffprobe. */
export function explainFailure(file: string, log: string, ending: string, wanted?: StreamKind): InputError {
  if (wanted && /matches no streams/.test(log)) return new MissingStreamError(file, wanted);
  if (/exceeds specified max pixel count|Picture size [1-9]\d*x\d+ is invalid/.test(log)) return tooManyPixels(file);
  // The resampler has the same limit as we do, and no other option of it can be out of range.
  if (/\[SWR .*(Failed to set option|'ich' out of range)/.test(log)) return tooManyChannels(file);
  if (/moov atom not found/.test(log))
    return new InputError(`${file}: is cut short, was never finished or is no MP4 (it has no index)`);
  if (reportsTruncation(log)) return cutShort(file);
  if (/Decoder .*not found|no decoder found/.test(log))
    return new CodecError(`${file}: this ffmpeg has no decoder for it; install a newer or fuller ffmpeg`);
  // An encoder's own options are unknown without it, and ffmpeg stops at those first.
  const encoder = Object.entries(ENCODER_OPTIONS).find(([name, option]) =>
    [`Unknown encoder '${name}'`, `Unrecognized option '${option}'`].some((line) => log.includes(line)),
  );
  if (encoder) return new InputError(`${file}: this ffmpeg has no ${encoder[0]} encoder; install a fuller ffmpeg`);
  // The first line gives the cause, after the name of a component or of the input; the rest are its consequences.
  const cause = log
    .trim()
    .replace(/^(\[[^\]]*\] )+|^(file|pipe):.*: /s, '')
    .split(/[\r\n]/)[0];
  return new InputError(`${file}: ffmpeg cannot ${wanted ? 'read' : 'process'} it (${cause || ending})`);
}

export function notInstalled(file: string, program: string): InputError {
  return new InputError(`${file}: needs ${program}, which is not on the PATH; install ffmpeg 4.4 or newer`);
}
