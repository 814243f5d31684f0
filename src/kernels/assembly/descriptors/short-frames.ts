import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { Fft } from '../sound/fft';
import {
  add,
  all,
  at,
  firstLanes,
  gather,
  Lanes,
  laneSum,
  mul,
  pinned,
  put,
  scatter,
  setFloat,
  spread,
  sub,
} from '../sound/lanes';
import { MelBank } from '../sound/mel-bank';
import { energyOf, HOP, hamming, Window } from '../sound/windows';
import { BANDS, LOUDNESS_POWER, lifter, logOf16Bit, weighBands } from './cepstra';
import { SHAPE_WIDTH, SpectralShape } from './spectral-shape';

const LENGTH = 320;
const MFCCS = 14;
const ENERGY_FLOOR: f32 = 9.3e-10;

const AUDITORY_MEAN = 0;
const RASTA_MEAN = 1;
const RMS = 2;
const RASTA_BANDS = 3;
const SHAPE = RASTA_BANDS + BANDS;
const MFCC = SHAPE + SHAPE_WIDTH;
const SHORT_WIDTH = MFCC + MFCCS;

const BAND_VECTORS = (BANDS + 3) >> 2;
/** Earlier frames that the RASTA filter looks at. */
const RASTA_REACH = 4;

function equalLoudness(hertz: f64): f64 {
  const omega = 2 * Math.PI * hertz;
  const w = omega * omega;
  return (1e32 * w * w * (w + 5.68e7)) / ((w + 6.3e6) ** 2 * (w + 3.8e8) * (omega ** 7 + 1.7e31));
}

/** What ComParE measures on 20 ms frames. */
export class ShortFrames {
  private window: Window;
  private fft: Fft;
  private bank: MelBank;
  private shape: SpectralShape;
  private logWeights: usize;
  private mfccBasis: usize;
  private power: usize;
  private bands: usize;
  private row: usize;

  constructor(arena: Arena) {
    this.window = new Window(arena, LENGTH, hamming);
    this.fft = new Fft(arena, 512);
    this.bank = new MelBank(arena, BANDS, 20, 8000, 2);
    this.shape = new SpectralShape(arena);
    this.logWeights = arena.scalars(BANDS);
    this.mfccBasis = arena.scalars(MFCCS * BANDS);
    this.power = arena.vectors(257);
    this.bands = arena.vectors(BANDS);
    this.row = arena.vectors(SHORT_WIDTH);
    for (let band = 0; band < BANDS; band++) {
      setFloat(this.logWeights, band, Math.log(equalLoudness(this.bank.centre(band))));
      for (let i = 1; i <= MFCCS; i++) {
        const cosine = Math.cos((Math.PI * i * (<f64>band + 0.5)) / BANDS);
        setFloat(this.mfccBasis, (i - 1) * BANDS + band, lifter(i) * Math.sqrt(2.0 / BANDS) * cosine);
      }
    }
  }

  /** Writes the rows of the four frames that start at `samples`, with log band energies where `filterRasta` writes. */
  measure(samples: usize, rows: usize): void {
    const row = this.row;
    const frames = this.fft.input;
    gather(samples, HOP, LENGTH, frames);
    put(row, RMS, f32x4.sqrt(mul(energyOf(frames, LENGTH), all(1.0 / <f32>LENGTH))));
    this.window.apply(frames, this.fft);
    this.fft.power(this.power);
    this.shape.apply(this.power, row + SHAPE * 16);
    this.measureBands();
    scatter(row, SHORT_WIDTH, rows);
  }

  private measureBands(): void {
    const row = this.row;
    const bands = this.bands;
    this.bank.apply(this.power, bands);
    let loudness = all(0);
    for (let band = 0; band < BANDS; band++) {
      const logEnergy = Lanes.log(f32x4.pmax(at(bands, band), all(ENERGY_FLOOR)));
      loudness = add(loudness, Lanes.exp(mul(add(logEnergy, spread(this.logWeights, band)), all(LOUDNESS_POWER))));
      put(row, RASTA_BANDS + band, logEnergy);
      put(bands, band, logOf16Bit(at(bands, band)));
    }
    put(row, AUDITORY_MEAN, mul(loudness, all(1.0 / <f32>BANDS)));
    for (let i = 0; i < MFCCS; i++) put(row, MFCC + i, weighBands(bands, this.mfccBasis, i));
  }

  /**
   * Band-passes the log energies of consecutive rows along time, in place; here the lanes hold bands. For each vector
   * of bands, `state` carries the last output and the last four inputs.
   */
  filterRasta(rows: usize, count: i32, firstFrame: i32, state: usize): void {
    const gamma = Math.cos(0.58 * Math.PI);
    const norm = Math.sqrt(320 * gamma * gamma + 80);
    const outer = pinned(all(<f32>(2 / norm)));
    const inner = pinned(all(<f32>((-4 * gamma) / norm)));
    const pole = pinned(all(<f32>(1 - Math.sin(0.02 * Math.PI))));
    for (let t = 0; t < count; t++) {
      const row = rows + t * SHORT_WIDTH * 4;
      const bands = row + RASTA_BANDS * 4;
      let sum = all(0);
      for (let i = 0; i < BAND_VECTORS; i++) {
        const past = state + i * (RASTA_REACH + 1) * 16;
        const isBand = firstLanes(BANDS - 4 * i);
        const input = v128.and(at(bands, i), isBand);
        const change = madd(sub(input, at(past, 4)), outer, mul(sub(at(past, 1), at(past, 3)), inner));
        const output = firstFrame + t > RASTA_REACH ? madd(at(past, 0), pole, change) : all(0);
        for (let age = RASTA_REACH; age > 1; age--) put(past, age, at(past, age - 1));
        put(past, 1, input);
        put(past, 0, output);
        const loudness = Lanes.exp(mul(add(output, at(this.logWeights, i)), all(LOUDNESS_POWER)));
        put(bands, i, v128.bitselect(loudness, at(bands, i), isBand));
        sum = add(sum, v128.and(loudness, isBand));
      }
      setFloat(row, RASTA_MEAN, laneSum(sum) / <f32>BANDS);
    }
  }
}
