// Whose face goes with which stretch of sound.

import { InputError } from '../../core/errors.js';
import { FRAME_RATE, type FrameRange, spanOf, splitRange } from '../../core/frames.js';
import { listed, quoted } from '../../core/wording.js';
import type { Cache } from '../cache/cache.js';
import { openTracks } from '../faces/open.js';
import { speakingFaces } from '../faces/speakers.js';
import type { Prepared } from './prepare.js';

/** A range of audio frames and the face to read with it; none when nobody in view makes the sound. */
export interface Turn extends FrameRange {
  readonly face?: string;
}

/** In a continuous recording the speaking face is chosen anew this often, in frames. */
const TURN_FRAMES = 150;

/** Gives each turn that names no face the one whose mouth moves with the sound. */
export async function castFaces(cache: Cache, prepared: Prepared, turns: readonly Turn[]): Promise<Turn[]> {
  const { tracked, source } = prepared;
  if (!tracked) return turns.map(({ from, to }) => ({ from, to }));
  const ids = tracked.participants.map(({ id }) => id);
  const stranger = turns.find(({ face }) => face !== undefined && !ids.includes(face))?.face;
  if (stranger !== undefined) {
    const video = source.video ?? source.file;
    throw new InputError(`${video}: there is no participant ${quoted(stranger)}. It shows ${listed(ids) || 'nobody'}.`);
  }
  const open = turns.filter(({ face }) => face === undefined);
  const spans = open.map((turn) => spanOf(turn, FRAME_RATE / prepared.speed));
  const tracks = openTracks(cache, tracked);
  const faces = await speakingFaces(source.file, tracks, spans, { cache, channel: source.channel });
  tracks.close();
  const chosen = new Map(open.map((turn, index) => [turn, faces[index]]));
  return turns.map((turn) => ({ ...turn, face: turn.face ?? chosen.get(turn) }));
}

/** Consecutive turns over a whole recording, all of them `face`'s if it is given. */
export function castRecording(cache: Cache, prepared: Prepared, face?: string): Promise<Turn[]> {
  const whole = { from: 0, to: prepared.rows };
  const single = face !== undefined || (prepared.tracked?.participants.length ?? 0) < 2;
  return castFaces(cache, prepared, single ? [{ ...whole, face }] : splitRange(whole, TURN_FRAMES));
}
