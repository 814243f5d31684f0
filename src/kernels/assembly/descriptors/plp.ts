import { madd } from '../common/madd';
import { Arena } from '../sound/arena';
import { add, all, at, Lanes, mul, put, ratio, setFloat, spread, sub } from '../sound/lanes';
import { MelBank } from '../sound/mel-bank';
import { BANDS, LOUDNESS_POWER, lifter, logOf16Bit, weighBands } from './cepstra';

export const PLP_ORDER = 5;

function equalLoudness(hertz: f64): f64 {
  const u = hertz * hertz;
  return ((u / (u + 1.6e5)) ** 2 * (u + 1.44e6)) / (u + 9.61e6);
}

/** Cepstra by perceptual linear prediction. */
export class Plp {
  private bank: MelBank;
  private logWeights: usize;
  /** From the auditory spectrum, with its end bands repeated, to each lag of its autocorrelation. */
  private cosines: usize;
  private lifters: usize;
  private bands: usize;
  private lags: usize;
  private predictor: usize;

  constructor(arena: Arena) {
    this.bank = new MelBank(arena, BANDS, 0, 8000, 1);
    this.logWeights = arena.scalars(BANDS);
    this.cosines = arena.scalars((PLP_ORDER + 1) * BANDS);
    this.lifters = arena.scalars(PLP_ORDER);
    this.bands = arena.vectors(BANDS);
    this.lags = arena.vectors(PLP_ORDER + 1);
    this.predictor = arena.vectors(PLP_ORDER + 1);
    for (let band = 0; band < BANDS; band++) {
      setFloat(this.logWeights, band, Math.log(equalLoudness(this.bank.centre(band))));
      for (let lag = 0; lag <= PLP_ORDER; lag++) {
        const repeated: f64 = band == 0 ? 1 : band == BANDS - 1 ? Math.cos(Math.PI * lag) : 0;
        setFloat(this.cosines, lag * BANDS + band, repeated + 2 * Math.cos((Math.PI * lag * (band + 1)) / (BANDS + 1)));
      }
    }
    for (let i = 0; i < PLP_ORDER; i++) setFloat(this.lifters, i, lifter(i + 1));
  }

  /** Writes `PLP_ORDER` coefficients for a power spectrum. */
  apply(power: usize, cepstra: usize): void {
    const bands = this.bands;
    this.bank.apply(power, bands);
    for (let band = 0; band < BANDS; band++) {
      const weighted = add(logOf16Bit(at(bands, band)), spread(this.logWeights, band));
      put(bands, band, Lanes.exp(mul(weighted, all(LOUDNESS_POWER))));
    }
    for (let lag = 0; lag <= PLP_ORDER; lag++) put(this.lags, lag, weighBands(bands, this.cosines, lag));
    levinsonDurbin(this.lags, this.predictor);
    for (let i = 1; i <= PLP_ORDER; i++) {
      let sum = at(this.predictor, i);
      for (let k = 1; k < i; k++) {
        sum = madd(mul(at(cepstra, k - 1), all(<f32>k / <f32>i)), at(this.predictor, i - k), sum);
      }
      put(cepstra, i - 1, sum);
    }
    for (let i = 0; i < PLP_ORDER; i++) put(cepstra, i, mul(at(cepstra, i), spread(this.lifters, i)));
  }
}

/** Writes the linear predictor of an autocorrelation, at indices 1 to `PLP_ORDER`. */
function levinsonDurbin(lags: usize, predictor: usize): void {
  let error = at(lags, 0);
  for (let order = 1; order <= PLP_ORDER; order++) {
    let unexplained = at(lags, order);
    for (let j = 1; j < order; j++) unexplained = sub(unexplained, mul(at(predictor, j), at(lags, order - j)));
    const reflection = ratio(unexplained, error);
    for (let j = 1; 2 * j <= order; j++) {
      const low = at(predictor, j);
      const high = at(predictor, order - j);
      put(predictor, j, sub(low, mul(reflection, high)));
      put(predictor, order - j, sub(high, mul(reflection, low)));
    }
    put(predictor, order, reflection);
    error = mul(error, sub(all(1), mul(reflection, reflection)));
  }
}
