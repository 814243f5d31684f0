import { once } from '../core/once.js';
import { FrameAnalysis, type MeasureFrames, type OpenAnalysis } from './frame-analysis.js';
import { loadKernel } from './loader.js';

interface Exports {
  openMel: OpenAnalysis;
  measureMel: MeasureFrames;
  logBands(values: number, count: number, scale: number, floor: number): void;
}

/** A row of `melFrames`: the energy of each band, a voicing strength, and a pitch in hertz (0 without a peak). */
export const MEL_ROW = { bands: 40, voicing: 40, pitch: 41, width: 42 } as const;
/** The samples that pitch is measured on. The bands take the middle half. */
export const MEL_FRAME_LENGTH = 800;

const kernel = once(() => loadKernel<Exports>('mel'));

export const melFrames = once(() => {
  const { heap, exports } = kernel();
  return new FrameAnalysis(heap, exports.openMel, exports.measureMel, MEL_ROW.width);
});

/** Replaces the bands that begin each row of `width` values by the logarithms of `energy * scales[row] + floor`. */
export function logBands(rows: Float32Array, width: number, scales: Float64Array, floor: number): void {
  const { heap, exports } = kernel();
  heap.scoped(() => {
    const values = heap.copy(rows);
    for (let row = 0; row < scales.length; row++)
      exports.logBands(values + 4 * row * width, MEL_ROW.bands, scales[row]!, floor);
    rows.set(heap.floats(values, rows.length));
  });
}
