// How well a mouth moves with a sound. A small linear model predicts the mouth's movement from the spectrum, and the
// prediction is correlated with each face's own. Loudness alone cannot tell two talking mouths apart; the spectrum also
// says whether the lips are spread, rounded or closed.

import { readFileSync } from 'node:fs';
import { indices, sum } from '../core/collections.js';
import {
  FRAME_RATE,
  type FrameRange,
  type Frames,
  invalidFrames,
  mapValidRows,
  PICTURE_RATE,
  rowOf,
} from '../core/frames.js';
import { once } from '../core/once.js';
import { packagePath } from '../core/package.js';
import { LANDMARKS, offsetOf } from './points.js';
import { frontalPoint, headPose } from './pose.js';

const BANDS = indices(10).map((band) => `band_${band}`);
const MEL_PER_BAND = 4;
/** Energies are relative to the recording's running level. Below this they are room noise. */
const ENERGY_FLOOR = 1e-4;
/** The pictures around a frame whose sound the model hears. */
const TAPS = [-2, -1, 0, 1, 2];
/** Movement is what differs from the mean of this many frames each side, which takes out the face's and voice's build. */
const TREND = 12;
/** Frames that must be read on each side of those wanted. */
export const SYNC_MARGIN: number = TREND + Math.max(...TAPS);

export const MOUTH_COLUMNS: readonly string[] = ['opening', 'height', 'width', 'jaw'];
const { mouth_top, mouth_bottom, mouth_left, mouth_right, chin } = LANDMARKS;
const MOUTH_OFFSETS = [13, 14, mouth_top, mouth_bottom, mouth_left, mouth_right, chin].map(offsetOf);
/** The points' jitter on a still mouth, in eye distances. Movement must stand out of it to correlate. */
export const JITTER = 0.005;

/** For each mouth column, a weight for each column of `soundContext`. `corpora/lip-sync` fits them. */
const bundledWeights = once(
  (): number[][] => JSON.parse(readFileSync(packagePath('models', 'lip-sync.json'), 'utf8')).weights,
);

/** The energy in a few broad bands, from rows of the `mel` descriptors. */
export function bandEnergies(mel: Frames): Frames {
  return mapValidRows(mel, BANDS, (logMel, energies) => {
    for (let i = 0; i < BANDS.length * MEL_PER_BAND; i++)
      energies[Math.floor(i / MEL_PER_BAND)]! += Math.exp(logMel[i]!);
  });
}

/** The mouth's measures in eye distances, as if the head faced the camera. */
export function mouthFrames(points: Frames): Frames {
  return mapValidRows(points, MOUTH_COLUMNS, (row, mouth) => {
    const pose = headPose(row);
    const [innerTop, innerBottom, top, bottom, left, right, jaw] = MOUTH_OFFSETS.map((offset) =>
      frontalPoint(pose, row, offset),
    );
    mouth.set([innerBottom![1] - innerTop![1], bottom![1] - top![1], right![0] - left![0], jaw![1]]);
  });
}

/** Each valid row less the mean of the valid rows around it. */
export function movement(frames: Frames): Frames {
  const width = frames.columns.length;
  return mapValidRows(frames, frames.columns, (values, output, row) => {
    let count = 0;
    for (let near = Math.max(0, row - TREND); near <= Math.min(frames.rows - 1, row + TREND); near++) {
      if (frames.valid?.[near] === 0) continue;
      count++;
      for (let i = 0; i < width; i++) output[i]! += frames.data[near * width + i]!;
    }
    for (let i = 0; i < width; i++) output[i] = values[i]! - output[i]! / count;
  });
}

/** Log band energies for a range of pictures. Pictures that the sound does not reach are invalid. */
function spectrum(readBands: (range: FrameRange) => Frames, { from, to }: FrameRange): Frames {
  const hold = FRAME_RATE / PICTURE_RATE;
  const bands = readBands({ from: from * hold, to: to * hold });
  const pooled = invalidFrames(BANDS, { from, to }, PICTURE_RATE);
  for (let row = 0; row < bands.rows; row++) {
    const picture = Math.floor((bands.first + row) / hold) - from;
    rowOf(bands, row).forEach((energy, band) => {
      pooled.data[picture * BANDS.length + band]! += energy / hold;
    });
    pooled.valid[picture] = 1;
  }
  return { ...pooled, data: pooled.data.map((energy) => Math.log(energy + ENERGY_FLOOR)) };
}

/** The model's input for a range of pictures: the spectrum's movement at each tap. */
export function soundContext(readBands: (range: FrameRange) => Frames, range: FrameRange): Frames {
  const moving = movement(spectrum(readBands, range));
  const columns = TAPS.flatMap((tap) => BANDS.map((band) => `${band}@${tap}`));
  return mapValidRows(moving, columns, (_, output, row) => {
    TAPS.forEach((tap, i) => {
      output.set(rowOf(moving, Math.max(0, Math.min(moving.rows - 1, row + tap))), i * BANDS.length);
    });
  });
}

/** The mouth movement that would make a sound. */
export function expectedMovement(context: Frames): Frames {
  return mapValidRows(context, MOUTH_COLUMNS, (sound, mouth) => {
    mouth.set(bundledWeights().map((weights) => sum(weights.map((weight, i) => weight * sound[i]!))));
  });
}

/**
 * The correlation of a mouth's movement with the expected one over a range, averaged over the mouth's measures, with the
 * picture `delay` frames behind the sound. A still or hidden mouth, or silence, gives about 0.
 */
export function agreement(expected: Frames, seen: Frames, { from, to }: FrameRange, delay: number): number {
  const width = MOUTH_COLUMNS.length;
  let total = 0;
  for (let column = 0; column < width; column++) {
    let shared = 0;
    let expectedSquares = (to - from) * (JITTER / 4) ** 2;
    let seenSquares = (to - from) * JITTER ** 2;
    for (let frame = from; frame < to; frame++) {
      const a = expected.data[(frame - expected.first) * width + column]!;
      const b = seen.data[(frame + delay - seen.first) * width + column]!;
      shared += a * b;
      expectedSquares += a * a;
      seenSquares += b * b;
    }
    total += shared / Math.sqrt(expectedSquares * seenSquares);
  }
  return total / width;
}
