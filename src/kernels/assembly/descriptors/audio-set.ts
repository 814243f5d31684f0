import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { CosineTransform, Fft } from '../sound/fft';
import { add, all, at, floatAt, gather, Lanes, mul, pinned, put, ratio, scatter, spread } from '../sound/lanes';
import { energyOf, gaussian, HOP, hamming, SAMPLE_RATE, Window } from '../sound/windows';
import { logOf16Bit } from './cepstra';
import { PLP_ORDER, Plp } from './plp';

const SHORT = 400;
const LONG = 800;
const LAGS = 512;
/** The period of the highest pitch, 500 Hz. */
const SHORTEST_PERIOD = 32;
const VOICING_CUTOFF: f32 = 0.55;

const LOG_ENERGY = PLP_ORDER;
const LOUDNESS = PLP_ORDER + 1;
const RAW_PITCH = PLP_ORDER + 2;
const VOICING = PLP_ORDER + 3;
const AUDIO_WIDTH = PLP_ORDER + 4;

/** What the `audio` set measures on each frame alone. */
export class AudioSet {
  private shortWindow: Window;
  private longWindow: Window;
  private shortFft: Fft;
  private longFft: Fft;
  private cosines: CosineTransform;
  private plp: Plp;
  private power: usize;
  private row: usize;
  private shortWindowSum: f32 = 0;

  constructor(arena: Arena) {
    const shortFft = new Fft(arena, 512);
    this.shortWindow = new Window(arena, SHORT, hamming);
    this.longWindow = new Window(arena, LONG, gaussian);
    this.shortFft = shortFft;
    this.longFft = new Fft(arena, 1024);
    this.cosines = new CosineTransform(arena, shortFft);
    this.plp = new Plp(arena);
    this.power = arena.vectors(LAGS + 2);
    this.row = arena.vectors(AUDIO_WIDTH);
    for (let n = 0; n < SHORT; n++) this.shortWindowSum += floatAt(this.shortWindow.weights, n);
  }

  /** Writes the rows of the four frames that start at `samples`. */
  measure(samples: usize, rows: usize): void {
    const frames = this.longFft.input;
    gather(samples, HOP, LONG, frames);
    put(this.row, LOG_ENERGY, logOf16Bit(energyOf(frames, SHORT)));
    put(this.row, LOUDNESS, this.loudness(frames));
    this.measureCepstra(frames);
    this.measurePitch(frames);
    scatter(this.row, AUDIO_WIDTH, rows);
  }

  private loudness(frames: usize): v128 {
    const weights = this.shortWindow.weights;
    let even = all(0);
    let odd = all(0);
    for (let n = 0; n < SHORT; n += 2) {
      even = madd(mul(at(frames, n), at(frames, n)), spread(weights, n), even);
      odd = madd(mul(at(frames, n + 1), at(frames, n + 1)), spread(weights, n + 1), odd);
    }
    const intensity = mul(add(even, odd), all(1e6 / this.shortWindowSum));
    return v128.and(Lanes.exp(mul(Lanes.log(intensity), all(0.3))), f32x4.gt(intensity, all(0)));
  }

  private measureCepstra(frames: usize): void {
    const emphasised = this.shortFft.input;
    put(emphasised, 0, mul(at(frames, 0), all(0.03)));
    const emphasis = pinned(all(-0.97));
    for (let n = 1; n < SHORT; n++) put(emphasised, n, madd(at(frames, n - 1), emphasis, at(frames, n)));
    this.shortWindow.apply(emphasised, this.shortFft);
    this.shortFft.power(this.power);
    this.plp.apply(this.power, this.row);
  }

  private measurePitch(frames: usize): void {
    const power = this.power;
    this.longWindow.apply(frames, this.longFft);
    this.longFft.power(power);
    const lags = this.longFft.input;
    this.cosines.apply(power, lags);
    const voicing = voicingOf(lags);
    const voiced = f32x4.ge(voicing, all(VOICING_CUTOFF));
    put(this.row, VOICING, voicing);
    put(this.row, RAW_PITCH, all(0));
    if (!v128.any_true(voiced)) return;
    const one = pinned(all(1));
    for (let k = 0; k <= LAGS; k++) put(power, k, add(f32x4.sqrt(at(power, k)), one));
    for (let k = 0; k <= LAGS; k++) put(power, k, Lanes.log(at(power, k)));
    this.cosines.apply(power, lags);
    put(this.row, RAW_PITCH, v128.and(ratio(all(<f32>SAMPLE_RATE), cepstralPeriod(lags)), voiced));
  }
}

/** The highest value that the absolute autocorrelation rises to at a pitch lag, relative to lag 0. */
function voicingOf(autocorrelation: usize): v128 {
  let highest = f32x4.abs(at(autocorrelation, LAGS - 1));
  let before = f32x4.abs(at(autocorrelation, SHORTEST_PERIOD - 2));
  for (let lag = SHORTEST_PERIOD - 1; lag < LAGS; lag++) {
    const value = f32x4.abs(at(autocorrelation, lag));
    highest = f32x4.pmax(highest, v128.and(value, f32x4.gt(value, before)));
    before = value;
  }
  return ratio(highest, at(autocorrelation, 0));
}

/** The first lag at which the cepstrum has a high peak, or 0. */
function cepstralPeriod(cepstrum: usize): v128 {
  let highest = at(cepstrum, SHORTEST_PERIOD);
  let total = all(0);
  for (let lag = 0; lag < LAGS; lag++) {
    total = add(total, f32x4.abs(at(cepstrum, lag)));
    if (lag > SHORTEST_PERIOD) highest = f32x4.pmax(highest, at(cepstrum, lag));
  }
  const threshold = pinned(mul(madd(total, all(1.0 / <f32>LAGS), highest), all(0.6)));
  let period = all(0);
  for (let lag = LAGS - 2; lag > SHORTEST_PERIOD; lag--) {
    const value = at(cepstrum, lag);
    if (!v128.any_true(f32x4.gt(value, threshold))) continue;
    const bar = f32x4.pmax(threshold, f32x4.pmax(at(cepstrum, lag - 1), at(cepstrum, lag + 1)));
    period = v128.bitselect(all(<f32>lag), period, f32x4.gt(value, bar));
  }
  return period;
}
