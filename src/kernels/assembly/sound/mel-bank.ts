import { madd } from '../common/madd';
import { Arena } from './arena';
import { add, all, at, integerAt, put, setFloat, setInteger, spread } from './lanes';

/** Hertz between the bins of a 512-point spectrum. */
export const BIN_WIDTH: f64 = 31.25;

function mel(hertz: f64): f64 {
  return 1127 * Math.log(1 + hertz / 700);
}

/** Triangular filters, evenly spaced in mel, over a 512-point power spectrum. */
export class MelBank {
  readonly bands: i32;
  private lowest: f64;
  private spacing: f64;
  /** The first bin at or above each corner of the triangles. */
  private corners: usize;
  /** Each bin's weight in the triangle that rises over it, and in the one that falls. */
  private slopes: usize;

  /** The triangles reach from `low` to `high` hertz, and leave out the bins below `firstBin`. */
  constructor(arena: Arena, bands: i32, low: f64, high: f64, firstBin: i32) {
    const spacing = (mel(high) - mel(low)) / (bands + 1);
    const corners = arena.scalars(bands + 2);
    const slopes = arena.scalars(2 * 256);
    let bin = firstBin;
    for (let corner = 0; corner <= bands + 1; corner++) {
      setInteger(corners, corner, bin);
      for (; bin < 256; bin++) {
        const rise = (mel(bin * BIN_WIDTH) - mel(low)) / spacing - corner;
        if (rise >= 1) break;
        setFloat(slopes, 2 * bin, rise);
        setFloat(slopes, 2 * bin + 1, 1 - rise);
      }
    }
    this.bands = bands;
    this.lowest = mel(low);
    this.spacing = spacing;
    this.corners = corners;
    this.slopes = slopes;
  }

  /** The frequency at which a band peaks. */
  centre(band: i32): f64 {
    return 700 * (Math.exp((this.lowest + (band + 1) * this.spacing) / 1127) - 1);
  }

  apply(power: usize, energies: usize): void {
    const slopes = this.slopes;
    let risen = all(0);
    for (let corner = 0; corner <= this.bands; corner++) {
      let rising = all(0);
      let falling = all(0);
      const end = integerAt(this.corners, corner + 1);
      for (let bin = integerAt(this.corners, corner); bin < end; bin++) {
        rising = madd(at(power, bin), spread(slopes, 2 * bin), rising);
        falling = madd(at(power, bin), spread(slopes, 2 * bin + 1), falling);
      }
      if (corner > 0) put(energies, corner - 1, add(risen, falling));
      risen = rising;
    }
  }
}
