import type { Seconds } from '../core/interval.js';
import type { PictureSize } from '../core/picture.js';
import { runFfmpeg, STALL } from './ffmpeg.js';
import { pictureSize } from './pictures.js';
import { type MediaFile, openMedia } from './source.js';
import { readWavHeader } from './wav.js';

export interface MediaInfo {
  /** As the header states it. Absent for a still, and for a browser's recording. */
  readonly duration?: Seconds;
  readonly audio?: { readonly tracks: readonly { readonly channels: number; readonly sampleRate: number }[] };
  /** The size as displayed. */
  readonly video?: { readonly width: number; readonly height: number; readonly still: boolean };
}

interface ProbedStream {
  readonly codec_type?: string;
  readonly channels?: number;
  readonly sample_rate?: string;
  readonly width?: number;
  readonly height?: number;
  readonly sample_aspect_ratio?: string;
  readonly disposition?: { readonly attached_pic?: number };
  readonly side_data_list?: readonly { readonly rotation?: number }[];
}

interface Probed {
  readonly streams?: readonly ProbedStream[];
  readonly format?: { readonly format_name?: string; readonly duration?: string };
}

function displayedSize({ width = 0, height = 0, ...stream }: ProbedStream): PictureSize {
  const [across = 1, down = 1] = stream.sample_aspect_ratio?.split(':').map(Number) ?? [];
  const aspect = across / down || 1;
  const sideways = stream.side_data_list?.some(({ rotation = 0 }) => Math.abs(rotation) % 180 === 90);
  return sideways
    ? { width: Math.round(height / aspect), height: width }
    : { width: Math.round(width * aspect), height };
}

/** Corpora hold thousands of plain WAV files, whose headers say it all without the start of a process. */
function probePlainWav({ head, size }: MediaFile): MediaInfo | undefined {
  const wav = readWavHeader(head);
  if (!wav) return undefined;
  const { channels, sampleRate, bytesPerSecond, offset, bytes } = wav;
  return { duration: Math.min(bytes, size - offset) / bytesPerSecond, audio: { tracks: [{ channels, sampleRate }] } };
}

/** What a file holds. It usually costs a process, and reading sound or pictures does not need it. */
export async function probe(file: string, { signal }: { readonly signal?: AbortSignal } = {}): Promise<MediaInfo> {
  const media = openMedia(file);
  const wav = probePlainWav(media);
  if (wav) return wav;
  const args = ['-show_streams', '-show_format', '-of', 'json', ...media.input];
  const json = await runFfmpeg(args, { name: file, signal, stall: STALL, program: 'ffprobe' });
  const { streams = [], format = {} }: Probed = JSON.parse(json.toString());
  const tracks = streams
    .filter((stream) => stream.codec_type === 'audio')
    .map((stream) => ({ channels: stream.channels ?? 0, sampleRate: Number(stream.sample_rate ?? 0) }));
  const video = streams.find((stream) => stream.codec_type === 'video' && !stream.disposition?.attached_pic);
  const still = /^image2$|_pipe$/.test(format.format_name ?? '');
  const duration = Number(format.duration);
  return {
    ...(duration > 0 && !still && { duration }),
    ...(tracks.length > 0 && { audio: { tracks } }),
    // A still's EXIF rotation is not among its stream's fields.
    ...(video && { video: { ...(still ? await pictureSize(file, signal) : displayedSize(video)), still } }),
  };
}
