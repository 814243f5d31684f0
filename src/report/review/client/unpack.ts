import { inflateSync } from 'fflate';
import type { Interval } from '../../../core/interval.js';
import { CURVE_TOP, LEVEL_RATE, type Packed, type PageVoice, SCORE_RATE } from '../data.js';

function unpacked(text: Packed): Uint8Array {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  return inflateSync(bytes);
}

/** A curve with copies at a half, a quarter… of its rate, so that drawing costs the same at any zoom. */
class Curve {
  private readonly levels: Uint8Array[];

  constructor(
    text: Packed,
    private readonly rate: number,
  ) {
    let values = unpacked(text);
    this.levels = [values];
    while (values.length > 1) {
      const finer = values;
      values = new Uint8Array(Math.ceil(finer.length / 2));
      for (let i = 0; i < values.length; i++) values[i] = Math.max(finer[2 * i]!, finer[2 * i + 1] ?? 0);
      this.levels.push(values);
    }
  }

  /** The height, from 0 to 1, in each of some columns across a span: the peak, or a line where values are wider. */
  heights({ start, end }: Interval, columns: number): Float32Array {
    const perColumn = ((end - start) * this.rate) / columns;
    const level = Math.min(this.levels.length - 1, Math.max(0, Math.floor(Math.log2(perColumn)) - 1));
    const [values, scale] = [this.levels[level]!, 2 ** -level];
    return new Float32Array(columns).map((_, column) => {
      const from = (start * this.rate + column * perColumn) * scale;
      if (perColumn < 1) {
        const at = Math.max(0, from - 0.5);
        const [before = 0, after = before] = [values[Math.floor(at)], values[Math.floor(at) + 1]];
        return (before + (after - before) * (at % 1)) / CURVE_TOP;
      }
      let peak = 0;
      for (let i = Math.floor(from); i < from + perColumn * scale; i++) peak = Math.max(peak, values[i] ?? 0);
      return peak / CURVE_TOP;
    });
  }
}

const curves = new Map<PageVoice, Curve[]>();

/** A voice's waveform, then its scores. They are unpacked when first shown. */
export function curvesOf(voice: PageVoice): Curve[] {
  if (!curves.has(voice)) {
    const scores = voice.scores.map((text) => new Curve(text, SCORE_RATE));
    curves.set(voice, [new Curve(voice.waveform, LEVEL_RATE), ...scores]);
  }
  return curves.get(voice)!;
}

/** The samples of one piece of a face's points, each of `width` numbers. */
export function unpackSamples(text: Packed | undefined, width: number): Int16Array[] {
  if (!text) return [];
  const bytes = unpacked(text);
  const size = bytes.length / 2;
  const samples = Array.from({ length: size / width }, () => new Int16Array(width));
  for (let column = 0, at = 0; column < width; column++) {
    let value = 0;
    for (const sample of samples) {
      value += bytes[at]! + (bytes[size + at++]! << 8) - 128;
      sample[column] = value;
    }
  }
  return samples;
}
