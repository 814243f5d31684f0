// The 27 descriptors of Eyben et al. (ICASSP 2011): five PLP cepstra, energy, loudness, pitch and voicing, with their
// first and second deltas. Row t describes the 25 ms and the 50 ms that start at t / 100 seconds.
import { AUDIO_ROW, audioFrames, differentiateRows } from '../kernels/descriptors.js';
import { HOP } from '../kernels/frame-analysis.js';
import { ContourFilter, RowAssembler } from './contours.js';
import type { DescriptorDefinition, Tracker } from './framing.js';

const FRAME_LENGTH = 800;
const CONTOURS = ['plp1', 'plp2', 'plp3', 'plp4', 'plp5', 'logEnergy', 'loudness', 'F0', 'voiceProb'];
const COLUMNS = ['', '_de', '_de_de'].flatMap((suffix) => CONTOURS.map((name) => name + suffix));

/** Replaces jumps in a raw pitch contour by its running mean and drops lone voiced frames, one frame late. */
class PitchCleaner {
  private mean = 0;
  private wasVoiced = false;
  private isAfterPause = true;
  private previous = 0;
  private beforePrevious = 0;

  next(raw: number): number {
    const previous = this.isAfterPause && raw === 0 ? 0 : this.previous;
    const cleaned = previous > 0 && this.beforePrevious > 0 ? (previous + this.beforePrevious) / 2 : previous;
    this.beforePrevious = previous;
    this.previous = raw > 0 ? this.withoutJump(raw) : 0;
    this.isAfterPause = !this.wasVoiced;
    this.wasVoiced = raw > 0;
    return cleaned;
  }

  private withoutJump(raw: number): number {
    const mean = this.mean || raw;
    const isNear = raw > 0.6 * mean && raw < 1.4 * mean;
    this.mean = isNear ? 0.7 * mean + 0.3 * raw : 0.9 * mean + 0.1 * raw;
    return isNear ? raw : mean;
  }
}

function createTracker(): Tracker<Float32Array> {
  const { width, pitch } = AUDIO_ROW;
  const cleaner = new PitchCleaner();
  const assembler = new RowAssembler(COLUMNS);
  const withDeltas = new ContourFilter(width, 4, (rows) => {
    const deltas = differentiateRows(rows, width);
    return [rows, deltas, differentiateRows(deltas, width)];
  });
  return {
    track: ({ last }, rows) => {
      for (let i = pitch; i < rows.length; i += width) rows[i] = cleaner.next(rows[i]!);
      return assembler.assemble(withDeltas.push(rows, last).map((matrix) => ({ matrix, width, from: 0, to: width })));
    },
  };
}

export const audioSet: DescriptorDefinition<Float32Array> = {
  columns: COLUMNS,
  framing: { before: 0, after: FRAME_LENGTH - HOP, padded: false },
  measure: ({ samples, rows }) => audioFrames().measure(samples, rows),
  createTracker,
};
