import { createHash } from 'node:crypto';
import { describe, expect, it, vi } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { UsageError } from '../../src/core/errors.js';
import { findParticipants } from '../../src/video/participants.js';
import { offsetOf } from '../../src/video/points.js';
import { RunLog } from '../../src/video/runs.js';
import { FaceTracker } from '../../src/video/tracker.js';
import { nameParticipants } from '../../src/video/tracks.js';
import { ANN, BEN, draw, framesOf, networks, talking } from './support.js';

/** Tracks `frames` pictures of the faces that `cast(frame)` gives. */
function watch(frames, cast, { width = 320, height = 160, using = networks } = {}) {
  const tracker = new FaceTracker(using);
  const log = new RunLog();
  const seen = indices(frames).map((frame) => tracker.push(draw(width, height, frame, cast(frame))));
  for (const each of seen) log.push(each);
  const participants = findParticipants(log.runs, frames);
  const story = participants.map(({ place, visible }) =>
    [place.x < width / 2 ? 'left' : 'right', ...visible.map(({ from, to }) => `${from}-${to}`)].join(' '),
  );
  return { seen, participants, story };
}

const left = (frame, looks = ANN) => ({ looks, x: 80, y: 75, width: 64, ...talking(frame) });
const right = (frame, looks = BEN) => ({ ...left(frame + 3, looks), x: 240 });

describe('the tracker', () => {
  it('follows a moving face without the detector, and its lips without lag', () => {
    const detect = vi.fn((picture, window) => networks.detector.detect(picture, window));
    const cast = (frame) => [{ ...left(frame), x: 80 + frame, jaw: frame === 20 ? 1 : 0 }];
    const { seen } = watch(40, cast, { using: { ...networks, detector: { detect } } });
    const points = seen.map(({ sightings }) => sightings[0].points);
    for (const [frame, row] of points.entries()) expect(Math.abs(row[offsetOf(1)] - 80 - frame)).toBeLessThan(2);
    const open = points.map((row) => row[offsetOf(14) + 1] - row[offsetOf(13) + 1] > 3);
    expect(indices(40).filter((frame) => open[frame])).toEqual([20]);
    expect(detect.mock.calls.length).toBeLessThanOrEqual(3);
  });

  it('finds a face that fills the picture', () => {
    const { seen } = watch(1, () => [{ x: 80, y: 70, width: 175 }], { width: 160, height: 180 });
    expect(Math.abs(seen[0].sightings[0].points[offsetOf(1)] - 80)).toBeLessThan(4);
  });

  it('crops again until a face that was met at a wrong tilt is level', () => {
    const tilted = (picture, window) =>
      networks.detector.detect(picture, window).map(({ region }) => ({ region: { ...region, angle: 1 } }));
    const [level, found] = [networks, { ...networks, detector: { detect: tilted } }].map(
      (using) => watch(1, () => [left(0)], { using }).seen[0].sightings[0].points,
    );
    expect(Math.abs(found[offsetOf(152)] - level[offsetOf(152)])).toBeLessThan(1);
  });

  it('keeps an id over a blank tile, to the frame', () => {
    const { story } = watch(60, (frame) => (frame >= 20 && frame < 33 ? [right(frame)] : [right(frame), left(frame)]));
    expect(story).toEqual(['left 0-20 33-60', 'right 0-60']);
  });

  it('starts a new id when someone else takes the tile, and resumes the old one when its owner returns', () => {
    const { story } = watch(75, (frame) => [left(frame, frame >= 25 && frame < 50 ? BEN : ANN)]);
    expect(story).toEqual(['left 0-25 50-75', 'left 25-50']);
  });

  it('never mixes two people who swap tiles', () => {
    const { story } = watch(50, (frame) =>
      frame < 25 ? [left(frame), right(frame)] : [left(frame, BEN), right(frame, ANN)],
    );
    expect(story).toEqual(['left 0-25', 'right 0-25', 'left 25-50', 'right 25-50']);
  });

  it('keeps an id when the mesh loses a turning head', () => {
    const away = ({ frame }) => frame >= 20 && frame < 30;
    const locate = (picture, region) => ({ ...networks.mesh.locate(picture, region), presence: away(picture) ? 0 : 1 });
    const cast = (frame) => [{ ...left(frame), turn: Math.min(0.3, Math.max(0, frame - 15) / 40) }];
    const { participants } = watch(55, cast, { using: { ...networks, mesh: { locate } } });
    expect(participants).toHaveLength(1);
    expect(participants[0].visible[0]).toEqual({ from: 0, to: 20 });
    expect(participants[0].visible[1].from).toBeLessThan(35);
  });

  it('joins a stranger in profile to the person that they turn out to be', () => {
    const look = (seed) => Uint8Array.from(createHash('shake128', { outputLength: 648 }).update(seed).digest());
    const place = { x: 100, y: 100, size: 80, angle: 0 };
    const run = (id, ...views) => ({
      ...{ id, from: 100 * id, to: 100 * id + 50, lively: 50, looks: views.map(look) },
      ...{ place, entry: place, exit: place, bestView: place },
    });
    const runs = [run(0, 'front'), run(1, 'side'), run(2, 'another'), run(3, 'side', 'front')];
    expect(findParticipants(runs, 400).map((person) => person.runs.map(({ id }) => id))).toEqual([[0, 1, 3], [2]]);
  });

  it('counts a listener who only blinks, but no portrait, even under a moving camera', () => {
    const { story } = watch(60, (frame) => [
      { ...left(0), x: 70 + frame / 3 },
      { ...right(0, ANN), x: 230 + frame / 3, eyesShut: frame >= 30 && frame < 35 ? 1 : 0 },
    ]);
    expect(story).toEqual(['right 0-60']);
  });

  it('finds the 25 faces of a still gallery at 1080p, in reading order', () => {
    const seats = indices(25).map((i) => ({
      x: 192 + 384 * (i % 5),
      y: 100 + 216 * Math.floor(i / 5) + 12 * (i % 3),
      width: 60,
    }));
    const { participants } = watch(1, () => seats, { width: 1920, height: 1080 });
    expect(participants.map(({ id }) => id)).toEqual(indices(25).map((i) => `P${i + 1}`));
    for (const [i, { place }] of participants.entries())
      expect(Math.hypot(place.x - seats[i].x, place.y - seats[i].y)).toBeLessThan(12);
  });
});

describe('naming participants', () => {
  const rows = { P1: [[1], undefined, undefined], P2: [[2], [2], undefined], P3: [undefined, undefined, [3]] };
  const visible = { P1: { from: 0, to: 1 }, P2: { from: 0, to: 2 }, P3: { from: 2, to: 3 } };
  const tracks = {
    participants: Object.keys(rows).map((id) => ({ id, visible: [visible[id]] })),
    points: (id) => framesOf(rows[id]),
  };

  it('merges the ids that get one name', () => {
    const named = nameParticipants(tracks, { P3: 'Ann', P1: 'Ann' });
    expect(named.participants.map(({ id }) => id)).toEqual(['Ann', 'P2']);
    expect(named.points('Ann', { from: 0, to: 3 })).toEqual(framesOf([[1], undefined, [3]]));
  });

  it('refuses an unknown id, and one name for two faces seen together', () => {
    expect(() => nameParticipants(tracks, { P9: 'Ann' })).toThrow(UsageError);
    expect(() => nameParticipants(tracks, { P1: 'P2' })).toThrow(/together at 0 s/);
  });
});
