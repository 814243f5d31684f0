import type { Frames } from '../core/frames.js';

export const FUNCTIONALS = ['max', 'min', 'range', 'mean', 'stddev', 'skewness', 'kurtosis'] as const;

function describe(values: Float64Array): number[] {
  let max = Number.NEGATIVE_INFINITY;
  let min = Number.POSITIVE_INFINITY;
  let total = 0;
  for (const value of values) {
    max = Math.max(max, value);
    min = Math.min(min, value);
    total += value;
  }
  const mean = total / values.length;
  if (max === min) return [max, min, 0, mean, 0, 0, 0];
  let second = 0;
  let third = 0;
  let fourth = 0;
  for (const value of values) {
    const square = (value - mean) * (value - mean);
    second += square;
    third += square * (value - mean);
    fourth += square * square;
  }
  const variance = second / values.length;
  const skewness = third / values.length / variance ** 1.5;
  return [max, min, max - min, mean, Math.sqrt(variance), skewness, fourth / values.length / variance ** 2];
}

/**
 * One row with the seven functionals of each column, over the valid rows; invalid when there are none. Moments are the
 * population's, the kurtosis keeps its 3, and a constant contour has neither skewness nor kurtosis.
 */
export function functionals(frames: Frames): Frames {
  const width = frames.columns.length;
  const rows = Array.from({ length: frames.rows }, (_, row) => row).filter((row) => frames.valid?.[row] !== 0);
  const data = new Float32Array(width * FUNCTIONALS.length);
  const contour = new Float64Array(rows.length);
  for (let column = 0; column < width && rows.length > 0; column++) {
    for (let i = 0; i < rows.length; i++) contour[i] = frames.data[rows[i]! * width + column]!;
    data.set(describe(contour), column * FUNCTIONALS.length);
  }
  const columns = frames.columns.flatMap((column) => FUNCTIONALS.map((name) => `${column}_${name}`));
  return {
    rate: frames.rate,
    first: frames.first,
    rows: 1,
    columns,
    data,
    valid: Uint8Array.of(Math.sign(rows.length)),
  };
}
