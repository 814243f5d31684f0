import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { Fft } from '../sound/fft';
import { add, all, at, gather, mul, pinned, put, scatter, sub } from '../sound/lanes';

const BLOCK = 512;
const SIZE = 2 * BLOCK;
/** A stored spectrum is the real parts of its bins, padded to whole vectors, and then the imaginary parts. */
const PART = BLOCK + 4;
const SPECTRUM = 2 * PART;

/** Convolution by overlap-save, with the response cut into blocks. Each call handles four blocks of the signal. */
export class Convolution {
  private fft: Fft;
  private bins: usize;
  private parts: usize;

  constructor(arena: Arena) {
    this.fft = new Fft(arena, SIZE);
    this.bins = arena.vectors(SPECTRUM);
    this.parts = arena.vectors(SPECTRUM);
  }

  /** Stores the spectra of four windows of two blocks each, `hop` samples apart. */
  transform(samples: usize, hop: i32, spectra: usize): void {
    const bins = this.bins;
    const parts = this.parts;
    gather(samples, hop, SIZE, this.fft.input);
    this.fft.spectrum(bins);
    for (let k = 0; k < PART; k++) {
      put(parts, k, k <= BLOCK ? at(bins, 2 * k) : all(0));
      put(parts, PART + k, k <= BLOCK ? at(bins, 2 * k + 1) : all(0));
    }
    scatter(parts, SPECTRUM, spectra);
  }

  /** Writes the output for the four spectra at `spectra`. Those of the blocks before lie in front of them. */
  filter(spectra: usize, response: usize, partitions: i32, output: usize): void {
    const bins = this.bins;
    const parts = this.parts;
    for (let block = 0; block < 4; block++) {
      sumProducts(spectra + 4 * SPECTRUM * block, response, partitions, bins + 4 * SPECTRUM * block);
    }
    gather(bins, SPECTRUM, SPECTRUM, parts);
    // Real minus imaginary parts are the Hartley transform, which is its own inverse: a forward FFT undoes it.
    const hartley = this.fft.input;
    put(hartley, 0, at(parts, 0));
    for (let k = 1; k <= BLOCK; k++) {
      put(hartley, SIZE - k, add(at(parts, k), at(parts, PART + k)));
      put(hartley, k, sub(at(parts, k), at(parts, PART + k)));
    }
    this.fft.spectrum(bins);
    const scale = pinned(all(1.0 / <f32>SIZE));
    for (let n = 0, k = BLOCK; n < BLOCK; n++, k--)
      put(parts, n, mul(add(at(bins, 2 * k), at(bins, 2 * k + 1)), scale));
    scatter(parts, BLOCK, output);
  }
}

/** The sum of each partition of the response times the spectrum that many blocks back; here the lanes hold bins. */
function sumProducts(newest: usize, response: usize, partitions: i32, sum: usize): void {
  memory.fill(sum, 0, 4 * SPECTRUM);
  for (let partition = 0; partition < partitions; partition++) {
    const x = newest - 4 * SPECTRUM * partition;
    const h = response + 4 * SPECTRUM * partition;
    for (let i: usize = 0; i < <usize>(4 * PART); i += 16) {
      const xRe = v128.load(x + i);
      const xIm = v128.load(x + i, 4 * PART);
      const hRe = v128.load(h + i);
      const hIm = v128.load(h + i, 4 * PART);
      v128.store(sum + i, sub(madd(xRe, hRe, v128.load(sum + i)), mul(xIm, hIm)));
      v128.store(sum + i, madd(xRe, hIm, madd(xIm, hRe, v128.load(sum + i, 4 * PART))), 4 * PART);
    }
  }
}
