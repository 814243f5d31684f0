import { once } from '../core/once.js';
import { FrameAnalysis, type MeasureFrames, type OpenAnalysis } from './frame-analysis.js';
import { loadKernel } from './loader.js';

interface Exports {
  openMel: OpenAnalysis;
  measureMel: MeasureFrames;
}

/** A row of `melFrames`: the energy of each band, a voicing strength, and a pitch in hertz (0 without a peak). */
export const MEL_ROW = { bands: 40, voicing: 40, pitch: 41, width: 42 } as const;
/** The samples that pitch is measured on. The bands take the middle half. */
export const MEL_FRAME_LENGTH = 800;

export const melFrames = once(() => {
  const { heap, exports } = loadKernel<Exports>('mel');
  return new FrameAnalysis(heap, exports.openMel, exports.measureMel, MEL_ROW.width);
});
