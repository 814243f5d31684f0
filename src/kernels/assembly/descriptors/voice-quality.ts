import { Arena } from '../sound/arena';
import {
  add,
  all,
  at,
  firstLanes,
  floatAt,
  integerAt,
  laneSum,
  mul,
  pinned,
  put,
  setFloat,
  setInteger,
  sub,
} from '../sound/lanes';
import { HOP, SAMPLE_RATE } from '../sound/windows';
import { MOST_LAGS, PeriodSearch } from './period-search';

const PITCH = 0;
const JITTER = 2;
const JITTER_DDP = 3;
const SHIMMER = 4;
const LOG_HNR = 5;
/** Pitch and voicing come first and zero crossings last; the wrapper's caller fills those. */
export const VOICE_WIDTH = 7;

const LEAST_CORRELATION: f64 = 0.5;
const LOWEST_HNR: f64 = -100;
/** More than the shortest periods that fit between the cursor and the end of a frame's hop. */
const MOST_MARKS = 64;

/** What one frame leaves for the next. All zeros is the state at the start and after an unvoiced frame. */
@unmanaged
export class Carried {
  /** Where the next period starts, in samples from the start of the frame. */
  cursor: i32;
  period: f64;
  difference: f64;
  jitter: f64;
  jitterDdp: f64;
  shimmer: f64;
}

/** The mean of the values added since it was cleared; 0 without any. */
class Mean {
  count: i32 = 0;
  private sum: f64 = 0;

  add(value: f64): void {
    this.sum += value;
    this.count++;
  }

  get value(): f64 {
    return this.count > 0 ? this.sum / this.count : 0;
  }

  clear(): void {
    this.sum = 0;
    this.count = 0;
  }
}

/** Jitter, shimmer and the harmonics-to-noise ratio, from the pitch periods of the waveform. */
export class VoiceQuality {
  private search: PeriodSearch;
  /** Where the periods found in this frame start. */
  private marks: usize;
  private cycle: usize;
  private silence: usize;
  private periods: Mean = new Mean();
  private differences: Mean = new Mean();
  private secondDifferences: Mean = new Mean();
  private amplitudes: Mean = new Mean();
  private amplitudeChanges: Mean = new Mean();

  constructor(arena: Arena) {
    this.search = new PeriodSearch(arena);
    this.marks = arena.scalars(MOST_MARKS);
    this.silence = arena.scalars(MOST_LAGS);
    this.cycle = arena.scalars(MOST_LAGS);
  }

  /** Completes the row of the frame that starts at `samples`. It reads up to 800 samples before that. */
  measure(samples: usize, row: usize, carried: Carried): void {
    const pitch = <f64>floatAt(row, PITCH);
    if (pitch == 0) {
      memory.fill(changetype<usize>(carried), 0, offsetof<Carried>());
      setFloat(row, LOG_HNR, LOWEST_HNR);
      return;
    }
    const expected = SAMPLE_RATE / pitch;
    const cycles = this.markPeriods(samples, expected, carried);
    // A frame without a period repeats the last values. One with periods but no second difference has a DDP of 0.
    const lacksDdp = this.periods.count > 0 && this.secondDifferences.count == 0;
    if (this.periods.count > 0) {
      carried.jitter = Math.min(1, this.differences.value / this.periods.value);
      if (!lacksDdp) carried.jitterDdp = Math.min(1, this.secondDifferences.value / this.periods.value);
      carried.shimmer =
        this.amplitudes.value > 0 ? Math.min(1, this.amplitudeChanges.value / this.amplitudes.value) : 0;
    }
    setFloat(row, JITTER, carried.jitter);
    setFloat(row, JITTER_DDP, lacksDdp ? 0 : carried.jitterDdp);
    setFloat(row, SHIMMER, carried.shimmer);
    setFloat(row, LOG_HNR, this.logHnr(samples, cycles, <i32>Math.round(expected)));
  }

  /** Steps from the cursor a period at a time, and returns the number of cycles that `marks` then delimits. */
  private markPeriods(samples: usize, expected: f64, carried: Carried): i32 {
    this.periods.clear();
    this.differences.clear();
    this.secondDifferences.clear();
    this.amplitudes.clear();
    this.amplitudeChanges.clear();
    const search = this.search;
    const longest = <i32>Math.ceil(1.25 * expected);
    let start = carried.cursor;
    let count = 0;
    let length = 0;
    do {
      search.run(samples + 4 * start, <i32>(0.75 * expected), longest);
      length = search.lag > 0 ? search.lag : <i32>Math.round(expected);
      if (search.lag > 0) {
        setInteger(this.marks, count++, start);
        if (search.correlation > LEAST_CORRELATION) this.accept(samples + 4 * start, carried);
      }
      start += length;
      if (start < HOP - 1) carried.cursor = start;
    } while (start < HOP - 2 * longest - 1);
    carried.cursor -= HOP;
    setInteger(this.marks, count, start);
    setInteger(this.marks, count + 1, start + length);
    return count + 1;
  }

  private accept(samples: usize, carried: Carried): void {
    const period = this.search.period;
    if (carried.period > 0) {
      const difference = Math.abs(period - carried.period);
      this.differences.add(difference);
      if (carried.difference > 0) this.secondDifferences.add(Math.abs(difference - carried.difference));
      carried.difference = difference;
    }
    carried.period = period;
    this.periods.add(period);
    const lag = this.search.lag;
    const first = peakToPeak(samples + 4, lag - 2);
    const second = peakToPeak(samples + 4 * (lag + 1), lag - 2);
    this.amplitudes.add((first + second) / 2);
    this.amplitudeChanges.add(Math.abs(first - second));
  }

  /** The power of the mean cycle against that of the cycles' departures from it, in decibels. */
  private logHnr(samples: usize, cycles: i32, length: i32): f64 {
    const marks = this.marks;
    const cycle = this.cycle;
    const divisor = pinned(all(<f32>cycles));
    for (let i = 0; 4 * i < length; i++) {
      let sum = all(0);
      for (let j = 0; j < cycles; j++) sum = add(sum, at(samples + 4 * integerAt(marks, j), i));
      put(cycle, i, f32x4.div(sum, divisor));
    }
    let noise: f64 = 0;
    let terms = 0;
    for (let j = 0; j < cycles; j++) {
      const count = min(integerAt(marks, j + 1) - integerAt(marks, j), length) - 4;
      noise += squaredDistance(samples + 4 * (integerAt(marks, j) + 2), cycle + 8, count);
      terms += count;
    }
    if (noise == 0) return 0;
    const harmonic = squaredDistance(cycle + 12, this.silence, length - 5) / (length - 4);
    return Math.max(LOWEST_HNR, 10 * Math.log10((harmonic * terms) / noise));
  }
}

/** The maximum minus the minimum of at least four samples. */
function peakToPeak(samples: usize, count: i32): f64 {
  let high = v128.load(samples + 4 * (count - 4));
  let low = high;
  for (let i = 0; i < count >> 2; i++) {
    high = f32x4.pmax(high, at(samples, i));
    low = f32x4.pmin(low, at(samples, i));
  }
  return <f64>laneMaximum(high) + laneMaximum(f32x4.neg(low));
}

function laneMaximum(value: v128): f32 {
  const pairs = f32x4.pmax(value, v128.shuffle<f32>(value, value, 2, 3, 0, 1));
  return max(f32x4.extract_lane(pairs, 0), f32x4.extract_lane(pairs, 1));
}

/** The sum of (a - b)² over `count` floats. */
function squaredDistance(a: usize, b: usize, count: i32): f64 {
  let sum = all(0);
  const whole = count >> 2;
  for (let i = 0; i < whole; i++) {
    const gap = sub(at(a, i), at(b, i));
    sum = add(sum, mul(gap, gap));
  }
  const rest = v128.and(sub(at(a, whole), at(b, whole)), firstLanes(count & 3));
  return laneSum(add(sum, mul(rest, rest)));
}
