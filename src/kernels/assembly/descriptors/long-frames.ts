import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { Fft } from '../sound/fft';
import {
  all,
  at,
  floatAt,
  gather,
  integerAt,
  mul,
  pinned,
  put,
  setFloat,
  setInteger,
  spread,
  squareRoots,
  sumOf,
} from '../sound/lanes';
import { peakHeight, peakOffset } from '../sound/parabola';
import { energyOf, gaussian, HOP, Window } from '../sound/windows';
import { LAST, LOWEST_HERTZ, LogSpectrum, OCTAVES } from './log-spectrum';

const LENGTH = 960;
const HARMONICS = 15;
const CANDIDATES = 6;
const LOWEST_PITCH: f64 = 52;
const HIGHEST_PITCH: f64 = 620;
/** Points that one pass of the summation covers. */
const TILE = 8;
/** The low bits of a peak's height give way to its place, so that one integer comparison ranks both. */
const PLACE_BITS = LAST - 1;

const ZERO_CROSSINGS = 0;
const WINDOWED_RMS = 1;
const CANDIDATE_COUNT = 2;
/** The frequency and the voicing of each candidate follow. */
const FIRST_CANDIDATE = 3;
const LONG_WIDTH = FIRST_CANDIDATE + 2 * CANDIDATES;

/** What ComParE measures on 60 ms frames: zero crossings, and pitch candidates by subharmonic summation. */
export class LongFrames {
  private window: Window;
  private fft: Fft;
  private logSpectrum: LogSpectrum;
  /** How many points above the fundamental each harmonic lies, and how much it counts. */
  private shifts: usize;
  private weights: usize;
  private spectrum: usize;
  private ranking: usize;
  private totals: usize;

  constructor(arena: Arena) {
    this.window = new Window(arena, LENGTH, gaussian);
    this.fft = new Fft(arena, 1024);
    this.logSpectrum = new LogSpectrum(arena);
    this.shifts = arena.scalars(HARMONICS);
    this.weights = arena.scalars(HARMONICS);
    this.spectrum = arena.vectors(LAST + TILE);
    this.ranking = arena.vectors(CANDIDATES);
    this.totals = arena.vectors(3);
    for (let n = 0; n < HARMONICS; n++) {
      setInteger(this.shifts, n, <i32>((Math.log2(n + 1) * (LAST + 1)) / OCTAVES));
      setFloat(this.weights, n, 0.85 ** n);
    }
  }

  /** Writes the rows of the four frames that start at `samples`. */
  measure(samples: usize, rows: usize): void {
    const frames = this.fft.input;
    const spectrum = this.spectrum;
    const totals = this.totals;
    gather(samples, HOP, LENGTH, frames);
    put(totals, 0, zeroCrossings(frames));
    this.window.apply(frames, this.fft);
    put(totals, 1, energyOf(frames, LENGTH));
    this.fft.power(spectrum);
    squareRoots(spectrum, spectrum, LAST + 1);
    const points = frames;
    const sums = spectrum;
    this.logSpectrum.apply(spectrum, points);
    this.sumHarmonics(points, sums);
    put(totals, 2, sumOf(sums, 0, LAST + 1));
    rankPeaks(sums, this.ranking);
    for (let lane = 0; lane < 4; lane++) {
      const row = rows + lane * LONG_WIDTH * 4;
      setFloat(row, ZERO_CROSSINGS, <f64>integerAt(totals, lane) / LENGTH);
      setFloat(row, WINDOWED_RMS, Math.sqrt(<f64>floatAt(totals, 4 + lane) / LENGTH));
      this.writeCandidates(sums, lane, <f64>floatAt(totals, 8 + lane) / (LAST + 1), row);
    }
  }

  private sumHarmonics(points: usize, sums: usize): void {
    const shifts = this.shifts;
    const weights = this.weights;
    for (let j = 1; j < TILE; j++) put(points, LAST + j, all(0));
    for (let j = 0; j <= LAST; j += TILE) {
      let s0 = all(0),
        s1 = s0,
        s2 = s0,
        s3 = s0,
        s4 = s0,
        s5 = s0,
        s6 = s0,
        s7 = s0;
      for (let n = 0; n < HARMONICS && j + integerAt(shifts, n) <= LAST; n++) {
        const from = points + ((<usize>(j + integerAt(shifts, n))) << 4);
        const weight = spread(weights, n);
        s0 = madd(v128.load(from), weight, s0);
        s1 = madd(v128.load(from, 16), weight, s1);
        s2 = madd(v128.load(from, 32), weight, s2);
        s3 = madd(v128.load(from, 48), weight, s3);
        s4 = madd(v128.load(from, 64), weight, s4);
        s5 = madd(v128.load(from, 80), weight, s5);
        s6 = madd(v128.load(from, 96), weight, s6);
        s7 = madd(v128.load(from, 112), weight, s7);
      }
      put(sums, j, s0);
      put(sums, j + 1, s1);
      put(sums, j + 2, s2);
      put(sums, j + 3, s3);
      put(sums, j + 4, s4);
      put(sums, j + 5, s5);
      put(sums, j + 6, s6);
      put(sums, j + 7, s7);
    }
  }

  /** Refines one lane's ranked peaks and keeps those that can be a pitch, the highest swapped into first place. */
  private writeCandidates(sums: usize, lane: i32, mean: f64, row: usize): void {
    const candidates = row + FIRST_CANDIDATE * 4;
    let count = 0;
    let highest = 0;
    let highestHeight: f64 = 0;
    for (let rank = 0; rank < CANDIDATES; rank++) {
      const j = integerAt(this.ranking, 4 * rank + lane) & PLACE_BITS;
      if (j == 0) break;
      const left = floatAt(sums, 4 * (j - 1) + lane);
      const middle = floatAt(sums, 4 * j + lane);
      const right = floatAt(sums, 4 * (j + 1) + lane);
      const hertz = LOWEST_HERTZ * Math.exp((peakOffset(left, middle, right) + j) * ((Math.LN2 * OCTAVES) / LAST));
      if (hertz < LOWEST_PITCH || hertz > HIGHEST_PITCH) continue;
      const height = peakHeight(left, middle, right);
      if (height > highestHeight) {
        highest = count;
        highestHeight = height;
      }
      setFloat(candidates, 2 * count, hertz);
      setFloat(candidates, 2 * count + 1, Math.max(0, 1 - mean / height));
      count++;
    }
    const first = load<u64>(candidates);
    store<u64>(candidates, load<u64>(candidates + 8 * highest));
    store<u64>(candidates + 8 * highest, first);
    setFloat(row, CANDIDATE_COUNT, count);
  }
}

/** The number of sign changes, as integers. A zero counts unless both its neighbours lie on one side. */
function zeroCrossings(frames: usize): v128 {
  const zero = all(0);
  let count = i32x4.splat(0);
  let before = at(frames, 0);
  let value = at(frames, 1);
  for (let n = 2; n < LENGTH; n++) {
    const after = at(frames, n);
    const throughZero = v128.and(f32x4.eq(value, zero), f32x4.le(mul(before, after), zero));
    count = i32x4.sub(count, v128.or(f32x4.lt(mul(before, value), zero), throughZero));
    before = value;
    value = after;
  }
  return count;
}

/** Writes the six highest strict peaks, highest first, with their places in the low bits; 0 where there are fewer. */
function rankPeaks(sums: usize, ranking: usize): void {
  const placeBits = pinned(i32x4.splat(PLACE_BITS));
  const two = pinned(i32x4.splat(2));
  let before = at(sums, 0);
  let place = i32x4.splat(0);
  let r0 = place,
    r1 = place,
    r2 = place,
    r3 = place,
    r4 = place,
    r5 = place;
  // Of two neighbours only the higher can be a peak, so they enter together.
  for (let j = 0; j < LAST; j += 2) {
    const even = at(sums, j);
    const odd = at(sums, j + 1);
    const oddIsPeak = f32x4.gt(odd, f32x4.pmax(even, at(sums, j + 2)));
    const isPeak = v128.or(oddIsPeak, f32x4.gt(even, f32x4.pmax(before, odd)));
    const height = v128.andnot(f32x4.pmax(even, odd), placeBits);
    const entry = v128.and(v128.or(height, i32x4.sub(place, oddIsPeak)), isPeak);
    place = i32x4.add(place, two);
    before = odd;
    // Insertion into a sorted list, without branches.
    r5 = i32x4.max_s(r5, i32x4.min_s(r4, entry));
    r4 = i32x4.max_s(r4, i32x4.min_s(r3, entry));
    r3 = i32x4.max_s(r3, i32x4.min_s(r2, entry));
    r2 = i32x4.max_s(r2, i32x4.min_s(r1, entry));
    r1 = i32x4.max_s(r1, i32x4.min_s(r0, entry));
    r0 = i32x4.max_s(r0, entry);
  }
  put(ranking, 0, r0);
  put(ranking, 1, r1);
  put(ranking, 2, r2);
  put(ranking, 3, r3);
  put(ranking, 4, r4);
  put(ranking, 5, r5);
}
