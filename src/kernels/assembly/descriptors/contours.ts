// Filters along time over rows of `width` floats, with columns in the lanes. The first and the last row repeat beyond
// the ends. The output needs room for three floats more than it holds.
import { add, all, firstLanes, mul, sub } from '../sound/lanes';

function rowAt(rows: usize, count: i32, width: i32, index: i32): usize {
  return rows + 4 * width * max(0, min(count - 1, index));
}

/** The mean of three rows. In the first `gapped` columns a zero is a gap: it stays zero and counts in no mean. */
export function smoothRows(rows: usize, count: i32, width: i32, gapped: i32, output: usize): void {
  for (let t = 0; t < count; t++) {
    const before = rowAt(rows, count, width, t - 1);
    const here = rowAt(rows, count, width, t);
    const after = rowAt(rows, count, width, t + 1);
    for (let column = 0; column < width; column += 4) {
      const a = v128.load(before + 4 * column);
      const b = v128.load(here + 4 * column);
      const c = v128.load(after + 4 * column);
      const hasGaps = firstLanes(gapped - column);
      // A true comparison is -1.
      const gaps = v128.and(i32x4.add(f32x4.eq(a, all(0)), f32x4.eq(c, all(0))), hasGaps);
      const mean = f32x4.div(add(add(a, b), c), add(all(3), f32x4.convert_i32x4_s(gaps)));
      v128.store(output + 4 * (t * width + column), v128.andnot(mean, v128.and(f32x4.eq(b, all(0)), hasGaps)));
    }
  }
}

/** The slope of the line fitted to five rows. */
export function differentiateRows(rows: usize, count: i32, width: i32, output: usize): void {
  for (let t = 0; t < count; t++) {
    const farBefore = rowAt(rows, count, width, t - 2);
    const before = rowAt(rows, count, width, t - 1);
    const after = rowAt(rows, count, width, t + 1);
    const farAfter = rowAt(rows, count, width, t + 2);
    for (let offset = 0; offset < 4 * width; offset += 16) {
      const near = sub(v128.load(after + offset), v128.load(before + offset));
      const far = sub(v128.load(farAfter + offset), v128.load(farBefore + offset));
      v128.store(output + 4 * t * width + offset, mul(add(near, add(far, far)), all(0.1)));
    }
  }
}
