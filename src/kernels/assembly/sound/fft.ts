import { madd } from '../common/madd';
import { Arena } from './arena';
import { add, all, at, integerAt, mul, pinned, put, setFloat, setInteger, spread, sub } from './lanes';

/** Bytes of one complex number in each of four lanes: a vector of real parts, then one of imaginary parts. */
const COMPLEX: usize = 32;

/** The unnormalised DFT of four real signals at once, through a complex transform of half the size. */
export class Fft {
  readonly size: i32;
  /** `size` vectors to fill before a transform, which overwrites them. */
  readonly input: usize;
  /** The cosine and sine of -2πk / size for each k. */
  private roots: usize;
  /** Where the complex transform, whose output is in bit-reversed order, leaves each bin. */
  private places: usize;

  constructor(arena: Arena, size: i32) {
    const roots = arena.scalars(2 * size);
    const places = arena.scalars(size / 2 + 1);
    const input = arena.vectors(size);
    for (let k = 0; k < size; k++) {
      setFloat(roots, 2 * k, Math.cos((2 * Math.PI * k) / size));
      setFloat(roots, 2 * k + 1, -Math.sin((2 * Math.PI * k) / size));
    }
    for (let k = 0; k <= size / 2; k++) {
      let reversed = 0;
      for (let bit = 1; bit < size / 2; bit <<= 1) reversed = (reversed << 1) | (k & bit ? 1 : 0);
      setInteger(places, k, <i32>input + reversed * <i32>COMPLEX);
    }
    this.size = size;
    this.input = input;
    this.roots = roots;
    this.places = places;
  }

  /** Writes the real and the imaginary part of each bin from 0 to size / 2. */
  spectrum(output: usize): void {
    this.transformPairs();
    this.separate(output, false);
  }

  /** Writes the squared magnitude of each bin from 0 to size / 2. */
  power(output: usize): void {
    this.transformPairs();
    this.separate(output, true);
  }

  /** Transforms even samples as real parts and odd ones as imaginary parts, in place, by decimation in frequency. */
  private transformPairs(): void {
    const bytes = (<usize>this.size) << 4;
    let span = bytes;
    if (ctz(this.size) % 2 == 0) {
      radix2(this.input, span >> 1, this.roots);
      span >>= 1;
    }
    for (; span > 4 * COMPLEX; span >>= 2) radix4(this.input, bytes, span >> 2, this.roots, (bytes / span) << 4);
    lastRadix4(this.input, bytes);
  }

  /** Untangles the spectra of the even and the odd samples and joins them, bins k and size / 2 - k together. */
  @inline private separate(output: usize, squared: bool): void {
    const last = this.size >> 1;
    const places = this.places;
    const roots = this.roots;
    const half = pinned(all(0.5));
    for (let k = 0; k <= last >> 1; k++) {
      const low = <usize>integerAt(places, k);
      const high = <usize>integerAt(places, last - k);
      const evenRe = add(v128.load(low), v128.load(high));
      const evenIm = sub(v128.load(low, 16), v128.load(high, 16));
      const oddRe = add(v128.load(low, 16), v128.load(high, 16));
      const oddIm = sub(v128.load(high), v128.load(low));
      const cos = spread(roots, 2 * k);
      const sin = spread(roots, 2 * k + 1);
      const turnedRe = sub(mul(oddRe, cos), mul(oddIm, sin));
      const turnedIm = madd(oddRe, sin, mul(oddIm, cos));
      const lowRe = mul(add(evenRe, turnedRe), half);
      const lowIm = mul(add(evenIm, turnedIm), half);
      const highRe = mul(sub(evenRe, turnedRe), half);
      const highIm = mul(sub(turnedIm, evenIm), half);
      if (squared) {
        put(output, k, madd(lowRe, lowRe, mul(lowIm, lowIm)));
        put(output, last - k, madd(highRe, highRe, mul(highIm, highIm)));
      } else {
        put(output, 2 * k, lowRe);
        put(output, 2 * k + 1, lowIm);
        put(output, 2 * (last - k), highRe);
        put(output, 2 * (last - k) + 1, highIm);
      }
    }
  }

  /** Stores re + i im, multiplied by the root of unity at `root`. */
  @inline static storeTurned(to: usize, re: v128, im: v128, root: usize): void {
    const cos = v128.load32_splat(root);
    const sin = v128.load32_splat(root, 4);
    v128.store(to, sub(mul(re, cos), mul(im, sin)));
    v128.store(to, madd(re, sin, mul(im, cos)), 16);
  }
}

function radix2(data: usize, half: usize, roots: usize): void {
  for (let a = data, root = roots; a < data + half; a += COMPLEX, root += 16) {
    const b = a + half;
    const aRe = v128.load(a);
    const aIm = v128.load(a, 16);
    const bRe = v128.load(b);
    const bIm = v128.load(b, 16);
    v128.store(a, add(aRe, bRe));
    v128.store(a, add(aIm, bIm), 16);
    Fft.storeTurned(b, sub(aRe, bRe), sub(aIm, bIm), root);
  }
}

function radix4(data: usize, bytes: usize, quarter: usize, roots: usize, rootStep: usize): void {
  for (let block = data; block < data + bytes; block += 4 * quarter) {
    const end = block + quarter;
    for (let a = block, turn: usize = 0; a < end; a += COMPLEX, turn += rootStep) {
      const b = a + quarter;
      const c = b + quarter;
      const d = c + quarter;
      const sumAcRe = add(v128.load(a), v128.load(c));
      const gapAcRe = sub(v128.load(a), v128.load(c));
      const sumAcIm = add(v128.load(a, 16), v128.load(c, 16));
      const gapAcIm = sub(v128.load(a, 16), v128.load(c, 16));
      const sumBdRe = add(v128.load(b), v128.load(d));
      const gapBdRe = sub(v128.load(b), v128.load(d));
      const sumBdIm = add(v128.load(b, 16), v128.load(d, 16));
      const gapBdIm = sub(v128.load(b, 16), v128.load(d, 16));
      const root = roots + turn;
      v128.store(a, add(sumAcRe, sumBdRe));
      v128.store(a, add(sumAcIm, sumBdIm), 16);
      Fft.storeTurned(b, sub(sumAcRe, sumBdRe), sub(sumAcIm, sumBdIm), root + turn);
      Fft.storeTurned(c, add(gapAcRe, gapBdIm), sub(gapAcIm, gapBdRe), root);
      Fft.storeTurned(d, sub(gapAcRe, gapBdIm), add(gapAcIm, gapBdRe), root + 2 * turn);
    }
  }
}

/** The last pass needs no roots of unity. */
function lastRadix4(data: usize, bytes: usize): void {
  for (let a = data; a < data + bytes; a += 4 * COMPLEX) {
    const sumAcRe = add(v128.load(a), v128.load(a, 64));
    const gapAcRe = sub(v128.load(a), v128.load(a, 64));
    const sumAcIm = add(v128.load(a, 16), v128.load(a, 80));
    const gapAcIm = sub(v128.load(a, 16), v128.load(a, 80));
    const sumBdRe = add(v128.load(a, 32), v128.load(a, 96));
    const gapBdRe = sub(v128.load(a, 32), v128.load(a, 96));
    const sumBdIm = add(v128.load(a, 48), v128.load(a, 112));
    const gapBdIm = sub(v128.load(a, 48), v128.load(a, 112));
    v128.store(a, add(sumAcRe, sumBdRe));
    v128.store(a, add(sumAcIm, sumBdIm), 16);
    v128.store(a, sub(sumAcRe, sumBdRe), 32);
    v128.store(a, sub(sumAcIm, sumBdIm), 48);
    v128.store(a, add(gapAcRe, gapBdIm), 64);
    v128.store(a, sub(gapAcIm, gapBdRe), 80);
    v128.store(a, sub(gapAcRe, gapBdIm), 96);
    v128.store(a, add(gapAcIm, gapBdRe), 112);
  }
}

/**
 * The DFT of a real, even sequence of period 2n from its first n + 1 values (a DCT-I), at the cost of one real FFT of
 * size n. It turns a power spectrum into an autocorrelation and a log spectrum into a cepstrum.
 */
export class CosineTransform {
  private fft: Fft;
  /** The cosine and sine of πj / n. */
  private angles: usize;

  constructor(arena: Arena, fft: Fft) {
    const angles = arena.scalars(fft.size);
    for (let j = 0; j < fft.size / 2; j++) {
      setFloat(angles, 2 * j, Math.cos((Math.PI * j) / fft.size));
      setFloat(angles, 2 * j + 1, Math.sin((Math.PI * j) / fft.size));
    }
    this.fft = fft;
    this.angles = angles;
  }

  /** Writes terms 0 to n - 1, halved. `output` has room for n + 2 vectors, and may be `values`. */
  apply(values: usize, output: usize): void {
    const n = this.fft.size;
    const folded = this.fft.input;
    const angles = this.angles;
    const half = pinned(all(0.5));
    let odd = mul(sub(at(values, 0), at(values, n)), half);
    put(folded, 0, mul(add(at(values, 0), at(values, n)), half));
    put(folded, n >> 1, at(values, n >> 1));
    for (let j = 1; j < n >> 1; j++) {
      const mean = mul(add(at(values, j), at(values, n - j)), half);
      const gap = sub(at(values, j), at(values, n - j));
      const tilt = mul(gap, spread(angles, 2 * j + 1));
      put(folded, j, sub(mean, tilt));
      put(folded, n - j, add(mean, tilt));
      odd = madd(gap, spread(angles, 2 * j), odd);
    }
    // The real parts are the even terms, and the imaginary parts the steps between consecutive odd terms.
    this.fft.spectrum(output);
    put(output, 1, odd);
    for (let k = 3; k < n; k += 2) {
      odd = sub(odd, at(output, k));
      put(output, k, odd);
    }
  }
}
