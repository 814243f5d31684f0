import type { Seconds } from '../core/interval.js';
import { runFfmpeg, STALL } from './ffmpeg.js';
import { readPictures } from './pictures.js';
import { openMedia } from './source.js';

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

function displayedSize({ width = 0, height = 0, ...stream }: ProbedStream): { width: number; height: number } {
  const [across = 1, down = 1] = stream.sample_aspect_ratio?.split(':').map(Number) ?? [];
  const aspect = across / down || 1;
  const sideways = stream.side_data_list?.some(({ rotation = 0 }) => Math.abs(rotation) % 180 === 90);
  return sideways
    ? { width: Math.round(height / aspect), height: width }
    : { width: Math.round(width * aspect), height };
}

/** A still's header does not show its EXIF rotation, so it is decoded. */
async function stillSize(file: string, signal?: AbortSignal): Promise<{ width: number; height: number }> {
  for await (const { width, height } of readPictures(file, { signal })) return { width, height };
  return { width: 0, height: 0 };
}

/** What a file holds. It costs a process, and reading sound or pictures does not need it. */
export async function probe(file: string, { signal }: { readonly signal?: AbortSignal } = {}): Promise<MediaInfo> {
  const args = ['-show_streams', '-show_format', '-of', 'json', ...openMedia(file).input];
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
    ...(video && { video: { ...(still ? await stillSize(file, signal) : displayedSize(video)), still } }),
  };
}
