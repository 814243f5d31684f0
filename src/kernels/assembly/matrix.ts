// The matrix product. Strides are in bytes. Every sum runs in order of depth, whichever tile holds it, so a row of the
// result does not depend on the rows beside it.
import { madd } from './common/madd';

/** Rows of A that stay in cache while the columns of B pass. */
const ROW_BLOCK: usize = 64;

// biome-ignore lint/complexity/noStaticOnlyClass: only methods can be marked inline, which makes their shapes constants
class Tile {
  /** Where accumulator `index` lies in a tile that is `vectors` wide. */
  @inline static at(address: usize, stride: usize, index: usize, vectors: usize): usize {
    return address + (index / vectors) * stride + (index % vectors) * 16;
  }

  @inline static step(sum: v128, a: usize, aRow: usize, b: usize, index: usize, vectors: usize): v128 {
    return madd(v128.load32_splat(a + (index / vectors) * aRow), v128.load(b + (index % vectors) * 16), sum);
  }

  /** One tile of `height` rows by `vectors` vectors: 2, 4 or 8 accumulators. More would not fit the registers. */
  @inline static run(
    height: usize,
    vectors: usize,
    out: usize,
    outRow: usize,
    start: usize,
    startRow: usize,
    a: usize,
    aRow: usize,
    aDepth: usize,
    b: usize,
    bRow: usize,
    depth: usize,
  ): void {
    const count = height * vectors;
    let s0 = v128.load(start);
    let s1 = v128.load(start, 16);
    let s2 = count > 2 ? v128.load(Tile.at(start, startRow, 2, vectors)) : s0;
    let s3 = count > 2 ? v128.load(Tile.at(start, startRow, 3, vectors)) : s0;
    let s4 = count > 4 ? v128.load(Tile.at(start, startRow, 4, vectors)) : s0;
    let s5 = count > 4 ? v128.load(Tile.at(start, startRow, 5, vectors)) : s0;
    let s6 = count > 4 ? v128.load(Tile.at(start, startRow, 6, vectors)) : s0;
    let s7 = count > 4 ? v128.load(Tile.at(start, startRow, 7, vectors)) : s0;
    const end = b + depth * bRow;
    do {
      s0 = Tile.step(s0, a, aRow, b, 0, vectors);
      s1 = Tile.step(s1, a, aRow, b, 1, vectors);
      if (count > 2) {
        s2 = Tile.step(s2, a, aRow, b, 2, vectors);
        s3 = Tile.step(s3, a, aRow, b, 3, vectors);
      }
      if (count > 4) {
        s4 = Tile.step(s4, a, aRow, b, 4, vectors);
        s5 = Tile.step(s5, a, aRow, b, 5, vectors);
        s6 = Tile.step(s6, a, aRow, b, 6, vectors);
        s7 = Tile.step(s7, a, aRow, b, 7, vectors);
      }
      a += aDepth;
      b += bRow;
    } while (b != end);
    v128.store(out, s0);
    v128.store(out, s1, 16);
    if (count > 2) {
      v128.store(Tile.at(out, outRow, 2, vectors), s2);
      v128.store(Tile.at(out, outRow, 3, vectors), s3);
    }
    if (count > 4) {
      v128.store(Tile.at(out, outRow, 4, vectors), s4);
      v128.store(Tile.at(out, outRow, 5, vectors), s5);
      v128.store(Tile.at(out, outRow, 6, vectors), s6);
      v128.store(Tile.at(out, outRow, 7, vectors), s7);
    }
  }
}

/** out = start + A x B. Columns are computed eight at a time, and `depth` is at least 1. */
export function product(
  out: usize,
  outRow: usize,
  start: usize,
  startRow: usize,
  a: usize,
  aRow: usize,
  aDepth: usize,
  b: usize,
  bRow: usize,
  rows: usize,
  columns: usize,
  depth: usize,
): void {
  const width = columns * 4;
  const whole = rows & ~3;
  for (let first: usize = 0; first < whole; first += ROW_BLOCK) {
    const last = min(first + ROW_BLOCK, whole);
    for (let x: usize = 0; x < width; x += 32) {
      for (let y = first; y < last; y += 4) {
        Tile.run(
          4,
          2,
          out + y * outRow + x,
          outRow,
          start + y * startRow + x,
          startRow,
          a + y * aRow,
          aRow,
          aDepth,
          b + x,
          bRow,
          depth,
        );
      }
    }
  }
  for (let y = whole; y < rows; y++) {
    for (let x: usize = 0; x < width; x += 32) {
      Tile.run(
        1,
        2,
        out + y * outRow + x,
        outRow,
        start + y * startRow + x,
        startRow,
        a + y * aRow,
        aRow,
        aDepth,
        b + x,
        bRow,
        depth,
      );
    }
  }
}
