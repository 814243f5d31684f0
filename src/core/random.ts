import { createHash } from 'node:crypto';

export const DEFAULT_SEED = 1;

/** Seeded random numbers (sfc32). Equal keys give equal numbers on every machine and thread. */
export class Random {
  private readonly keys: readonly (string | number)[];
  private readonly state: Int32Array;
  private spareNormal: number | undefined;

  constructor(...keys: readonly (string | number)[]) {
    this.keys = keys;
    const digest = createHash('sha256').update(JSON.stringify(keys)).digest();
    this.state = Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset));
  }

  /** An independent generator. It depends on the keys alone, not on how many numbers this one has given. */
  fork(...keys: readonly (string | number)[]): Random {
    return new Random(...this.keys, ...keys);
  }

  /** Uniform from `low` up to `high`. */
  uniform(low = 0, high = 1): number {
    const state = this.state;
    const b = state[1]!;
    const c = state[2]!;
    const value = (state[0]! + b + state[3]!) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + value;
    state[3]!++;
    return low + ((value >>> 0) / 2 ** 32) * (high - low);
  }

  /** From `low` up to `high`, both above 0, with every ratio equally likely: for durations and frequencies. */
  logUniform(low: number, high: number): number {
    return low * (high / low) ** this.uniform();
  }

  /** True with the given probability. */
  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  /** A whole number from 0 up to, but without, `count`. */
  integer(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  /** Standard normal, by Marsaglia's polar method. */
  normal(): number {
    const spare = this.spareNormal;
    this.spareNormal = undefined;
    if (spare !== undefined) return spare;
    for (;;) {
      const x = this.uniform(-1, 1);
      const y = this.uniform(-1, 1);
      const radius = x * x + y * y;
      if (radius >= 1 || radius === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(radius)) / radius);
      this.spareNormal = y * scale;
      return x * scale;
    }
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(items.length)]!;
  }

  /** A shuffled copy. */
  shuffled<T>(items: readonly T[]): T[] {
    const copy = [...items];
    for (let i = copy.length - 1; i > 0; i--) {
      const j = this.integer(i + 1);
      [copy[i], copy[j]] = [copy[j]!, copy[i]!];
    }
    return copy;
  }
}
