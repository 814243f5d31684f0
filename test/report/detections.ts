import { execFileSync } from 'node:child_process';
import { createFrames, sliceFrames } from '../../src/core/frames.js';
import { POINT_COLUMNS } from '../../src/video/points.js';

export const CLASSES = ['laughter', 'filler', 'consent'];

export const ffmpeg = (...args) => execFileSync('ffmpeg', ['-v', 'error', '-y', ...args], { maxBuffer: 2 ** 28 });

/** A grey picture of 320 x 180, if asked for, and a sound that is silent but for a tone from 1 s to 1.5 s. */
export function makeMedia(path, { seconds = 10, picture = true, codecs = [] } = {}) {
  const tone = `aevalsrc='0.5*sin(2*PI*440*t)*gte(t,1)*lt(t,1.5)':s=16000:d=${seconds}`;
  const grey = picture ? ['-f', 'lavfi', '-i', `color=gray:320x180:r=25:d=${seconds}`] : [];
  ffmpeg(...grey, '-f', 'lavfi', '-i', tone, '-threads', '1', ...codecs, `file:${path}`);
  return path;
}

export const event = (start, end, label, ...participants) => ({ start, end, label, score: 0.87654, participants });

const stored = (frames) => ({ ...frames, read: (range) => (range ? sliceFrames(frames, range) : frames) });

/** A sound that is loud, and scores high, during some events. */
export function voiceOf(source, duration, events, participant) {
  const levels = createFrames(['level'], duration * 100);
  const posteriors = createFrames(['garbage', ...CLASSES], duration * 100);
  levels.data.fill(-60);
  for (const { start, end, label } of events) {
    for (let row = Math.round(start * 100); row < end * 100; row++) {
      levels.data[row] = -20;
      posteriors.data[4 * row + 1 + CLASSES.indexOf(label)] = 0.9;
    }
  }
  const id = participant && (source.channel === undefined ? participant : `channel${source.channel}`);
  return { source, id, participant, levels: stored(levels), posteriors: stored(posteriors) };
}

/** Where a point of a face lies: in a grid of 5 x 4 that sways about the face's place. */
export const pointOf = (place, point, frame) => [
  place.x + ((point % 5) - 2) * 10 + 8 * Math.sin(frame / 50),
  place.y + (Math.floor(point / 5) - 2) * 10,
];

/** Faces side by side. `shown` gives each id's first and last second in view. */
export function tracksOf(shown, duration) {
  const participants = Object.entries(shown).map(([id, [from, to]], index) => {
    const place = { x: 60 + 100 * (index % 3), y: 70, size: 90, angle: 0 };
    return { id, visible: [{ from: 25 * from, to: 25 * to }], place, bestView: { ...place, frame: 0 } };
  });
  const points = (id, { from, to }) => {
    const { place, visible } = participants.find((participant) => participant.id === id);
    const frames = { ...createFrames(POINT_COLUMNS, to - from, 25, from), valid: new Uint8Array(to - from) };
    for (let frame = Math.max(from, visible[0].from); frame < Math.min(to, visible[0].to); frame++) {
      frames.valid[frame - from] = 1;
      for (let point = 0; point < 20; point++)
        frames.data.set(pointOf(place, point, frame), (frame - from) * POINT_COLUMNS.length + 3 * point);
    }
    return frames;
  };
  return { width: 320, height: 180, frames: 25 * duration, participants, points };
}

export function detectionOf(media, events, { duration = 10, shown, ...rest } = {}) {
  return {
    input: media,
    media,
    duration,
    classes: CLASSES,
    events,
    participants: Object.keys(shown ?? {}),
    tracks: shown && tracksOf(shown, duration),
    voices: [voiceOf({ file: media }, duration, events)],
    notes: [],
    ...rest,
  };
}
