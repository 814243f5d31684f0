import { basename, dirname, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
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
  /** The names that were given to the participants' ids. */
  readonly names?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

const TRACKER_ID = /^P\d+$/;

/** The ids that were given a name, or else the name, which is then an id itself. */
function idsOf(name: string, { names = {} }: ReviewOptions): string[] {
  const ids = Object.keys(names).filter((id) => names[id] === name);
  return ids.length > 0 ? ids.sort() : [name];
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
      ids: idsOf(participant.id, options).filter((id) => TRACKER_ID.test(id)),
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
  const idOf = (name: string): string => idsOf(name, options)[0]!;
  const media = await describeMedia(detection.media, options);
  const { faces, points } = await describeFaces(detection, options);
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
    people: participants.map((name) => ({ id: idOf(name), name, face: faces.get(name) })),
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
