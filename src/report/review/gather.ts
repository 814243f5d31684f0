import { basename, dirname, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { distinct } from '../../core/collections.js';
import { PICTURE_RATE, spanOf } from '../../core/frames.js';
import { probe } from '../../media/probe.js';
import { digest } from '../../pipeline/cache/fingerprint.js';
import type { Detection } from '../../pipeline/detection/detection.js';
import { thumbnails } from '../../pipeline/faces/thumbnails.js';
import { LANDMARK_COLUMNS } from '../../video/points.js';
import { rounded } from '../events/tables.js';
import type { Face, PageMedia, PagePoints, ReviewData } from './data.js';
import { packPoints, packScores, packWaveform, stridesFor } from './pack.js';

export interface ReviewOptions {
  /** The folder in which the page will lie. */
  readonly folder: string;
  /** Stands for the content of the recording. */
  readonly fingerprint: string;
  readonly signal?: AbortSignal;
}

/** What someone is called before any naming: by their own sound, which every run finds alike, and by their faces. */
function aliasesOf(name: string, { voices }: Detection, face: Face | undefined): string[] {
  const microphones = voices.flatMap(({ participant, id }) => (participant === name && id ? id : []));
  return distinct([...microphones, ...(face?.ids ?? [])]);
}

async function describeMedia(file: string, { folder, signal }: ReviewOptions): Promise<PageMedia> {
  const { audio, video } = await probe(file, { signal });
  return {
    name: basename(file),
    link: relative(folder, file).split(sep).map(encodeURIComponent).join('/'),
    folder: dirname(resolve(file)),
    url: pathToFileURL(file).href,
    soundTracks: audio?.tracks.length ?? 0,
    hasPicture: video !== undefined,
  };
}

async function describeFaces(
  { tracks, media, events }: Detection,
  options: ReviewOptions,
): Promise<{ faces: Map<string, Face>; points?: PagePoints }> {
  const faces = new Map<string, Face>();
  if (!tracks?.participants.length) return { faces };
  const images = await thumbnails(media, tracks.participants, options);
  const strides = stridesFor(tracks, events);
  for (const participant of tracks.participants) {
    options.signal?.throwIfAborted();
    const image = images.get(participant.id);
    faces.set(participant.id, {
      ids: participant.trackedAs ?? [participant.id],
      thumbnail: image && `data:image/jpeg;base64,${image.toString('base64')}`,
      visible: participant.visible.map((range) => spanOf(range, PICTURE_RATE)),
      ...packPoints(tracks, participant, events, strides),
    });
  }
  const { width, height } = tracks;
  return { faces, points: { width, height, count: LANDMARK_COLUMNS.length / 2, stride: strides.everywhere } };
}

/** A detection in the compact form that the page carries. */
export async function gatherReviewData(detection: Detection, options: ReviewOptions): Promise<ReviewData> {
  const { duration, classes, participants } = detection;
  const media = await describeMedia(detection.media, options);
  const { faces, points } = await describeFaces(detection, options);
  const people = participants.map((name) => {
    const aliases = aliasesOf(name, detection, faces.get(name));
    return { id: aliases[0] ?? name, name, aliases, face: faces.get(name) };
  });
  const idOf = (name: string): string => people[participants.indexOf(name)]!.id;
  const events = detection.events.map((event) => ({
    ...rounded(event),
    participants: event.participants.map(idOf),
  }));
  return {
    recording: options.fingerprint,
    run: digest(JSON.stringify([events, participants])),
    media,
    duration,
    classes,
    events,
    people,
    voices: detection.voices.map(({ source, participant, levels, posteriors }) => ({
      file: relative(media.folder, source.file).replaceAll(sep, '/'),
      channel: source.channel,
      person: participant && idOf(participant),
      waveform: packWaveform(levels),
      scores: classes.map((label) => packScores(posteriors, label)),
    })),
    points,
  };
}
