// The matrix product. Strides are in bytes. Every sum runs in order of depth, whichever tile holds it, so a row of the
// result does not depend on the rows beside it, nor on whether the build is wide.
import { madd } from './common/madd';

/** Rows of A that stay in cache while the columns of B pass. */
const ROW_BLOCK: usize = 64;

// biome-ignore lint/complexity/noStaticOnlyClass: only methods can be marked inline, which makes their shapes constants
class Tile {
  /** Where accumulator `index` lies in a tile that is `vectors` wide. */
  @inline static at(address: usize, stride: usize, index: usize, vectors: usize): usize {
    return address + (index / vectors) * stride + (index % vectors) * 16;
  }

  @inline static first(start: usize, startRow: usize, index: usize, vectors: usize, count: usize): v128 {
    return index < count ? v128.load(Tile.at(start, startRow, index, vectors)) : f32x4.splat(0);
  }

  @inline static step(sum: v128, a: usize, aRow: usize, b: usize, index: usize, vectors: usize): v128 {
    return madd(v128.load32_splat(a + (index / vectors) * aRow), v128.load(b + (index % vectors) * 16), sum);
  }

  /** A tile of `height` rows by `vectors` vectors. Eight accumulators fill the registers; sixteen, once V8 pairs them. */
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
    let s0 = Tile.first(start, startRow, 0, vectors, count);
    let s1 = Tile.first(start, startRow, 1, vectors, count);
    let s2 = Tile.first(start, startRow, 2, vectors, count);
    let s3 = Tile.first(start, startRow, 3, vectors, count);
    let s4 = Tile.first(start, startRow, 4, vectors, count);
    let s5 = Tile.first(start, startRow, 5, vectors, count);
    let s6 = Tile.first(start, startRow, 6, vectors, count);
    let s7 = Tile.first(start, startRow, 7, vectors, count);
    let s8 = Tile.first(start, startRow, 8, vectors, count);
    let s9 = Tile.first(start, startRow, 9, vectors, count);
    let s10 = Tile.first(start, startRow, 10, vectors, count);
    let s11 = Tile.first(start, startRow, 11, vectors, count);
    let s12 = Tile.first(start, startRow, 12, vectors, count);
    let s13 = Tile.first(start, startRow, 13, vectors, count);
    let s14 = Tile.first(start, startRow, 14, vectors, count);
    let s15 = Tile.first(start, startRow, 15, vectors, count);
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
      if (count > 8) {
        s8 = Tile.step(s8, a, aRow, b, 8, vectors);
        s9 = Tile.step(s9, a, aRow, b, 9, vectors);
        s10 = Tile.step(s10, a, aRow, b, 10, vectors);
        s11 = Tile.step(s11, a, aRow, b, 11, vectors);
        s12 = Tile.step(s12, a, aRow, b, 12, vectors);
        s13 = Tile.step(s13, a, aRow, b, 13, vectors);
        s14 = Tile.step(s14, a, aRow, b, 14, vectors);
        s15 = Tile.step(s15, a, aRow, b, 15, vectors);
      }
      a += aDepth;
      b += bRow;
    } while (b != end);
    v128.store(Tile.at(out, outRow, 0, vectors), s0);
    v128.store(Tile.at(out, outRow, 1, vectors), s1);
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
    if (count > 8) {
      v128.store(Tile.at(out, outRow, 8, vectors), s8);
      v128.store(Tile.at(out, outRow, 9, vectors), s9);
      v128.store(Tile.at(out, outRow, 10, vectors), s10);
      v128.store(Tile.at(out, outRow, 11, vectors), s11);
      v128.store(Tile.at(out, outRow, 12, vectors), s12);
      v128.store(Tile.at(out, outRow, 13, vectors), s13);
      v128.store(Tile.at(out, outRow, 14, vectors), s14);
      v128.store(Tile.at(out, outRow, 15, vectors), s15);
    }
  }
}

/** Covers `rows` rows with tiles of one shape, from byte `x` of each row for as long as they fit. Returns the next `x`. */
function sweep<Height, Vectors>(
  x: usize,
  width: usize,
  rows: usize,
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
): usize {
  const height = sizeof<Height>();
  const vectors = sizeof<Vectors>();
  for (; x + vectors * 16 <= width; x += vectors * 16) {
    for (let y: usize = 0; y < rows; y += height) {
      Tile.run(
        height,
        vectors,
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
  return x;
}

// AssemblyScript specialises functions by type alone, so a tile's sides are given as types of that many bytes.
type One = u8;
type Two = u16;
type Four = u32;
type Eight = u64;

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
  const width = ((columns + 7) & ~7) * 4;
  while (rows > 0) {
    const some = rows >= 4 ? min(ROW_BLOCK, rows & ~3) : min<usize>(rows, 2);
    let x: usize = 0;
    if (some >= 4) {
      if (isDefined(WIDE))
        x = sweep<Four, Four>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
      if (x < width) sweep<Four, Two>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
    } else if (some == 2) {
      x = sweep<Two, Four>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
      if (x < width) sweep<Two, Two>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
    } else {
      if (isDefined(WIDE))
        x = sweep<One, Eight>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
      if (x < width)
        x = sweep<One, Four>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
      if (x < width) sweep<One, Two>(x, width, some, out, outRow, start, startRow, a, aRow, aDepth, b, bRow, depth);
    }
    out += some * outRow;
    start += some * startRow;
    a += some * aRow;
    rows -= some;
  }
}
