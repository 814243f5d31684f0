import { SAMPLE_RATE, type Stage } from '../core/frames.js';
import type { Seconds } from '../core/interval.js';
import { joinFloats } from '../core/typed-arrays.js';
import { type Hop, mixByHops } from '../kernels/samples.js';

/** How far back the mix looks. */
export const DOWNMIX_MEMORY: Seconds = 2;
/** Samples between new weights, and so the delay. It divides a second, so any whole second is a valid start. */
const HOP = SAMPLE_RATE / 50;
const HOPS = (DOWNMIX_MEMORY * SAMPLE_RATE) / HOP;
/** A channel is inverted when it correlates with the mix of those before it by less than this. */
const OPPOSED = -0.5;

/**
 * Weights from the channels' products, a lower triangle row after row. Opposed channels are inverted, then the sum is
 * scaled by the share of its power that the channels have on their own: copies are averaged, while a dead channel or
 * another person's microphone is added at full level. Nothing in silence.
 */
function weigh(products: Float64Array, count: number): number[] | undefined {
  const signs: number[] = [];
  let [apart, together] = [0, 0];
  for (let channel = 0, at = 0; channel < count; channel++) {
    let shared = 0;
    for (const sign of signs) shared += sign * products[at++]!;
    const own = products[at++]!;
    const sign = shared < OPPOSED * Math.sqrt(own * together) ? -1 : 1;
    signs.push(sign);
    apart += own;
    together += own + 2 * sign * shared;
  }
  return apart > 0 ? signs.map((sign) => sign * Math.min(1, apart / together)) : undefined;
}

/** Mixes channels to one. The result does not depend on how the input is cut into blocks. */
export class Downmix implements Stage<readonly Float32Array[], Float32Array> {
  private held: readonly Float32Array[] = [];
  /** The products of each remembered hop. Their sum is taken afresh each time, so that rounding leaves no trace. */
  private readonly history: Float64Array[] = [];
  private weights: readonly number[] | undefined;

  push(block: readonly Float32Array[]): Float32Array {
    if (block.length === 1) return block[0]!;
    const channels = block.map((samples, channel) => {
      const held = this.held[channel];
      return held?.length ? joinFloats([held, samples]) : samples;
    });
    const length = channels[0]!.length - (channels[0]!.length % HOP);
    this.held = channels.map((samples) => samples.slice(length));
    return this.mix(channels, length);
  }

  flush(): Float32Array {
    return this.mix(this.held, this.held[0]?.length ?? 0);
  }

  private mix(channels: readonly Float32Array[], length: number): Float32Array {
    return mixByHops(channels, length, HOP, (hop) => {
      const weights = weigh(this.remember(hop, channels.length), channels.length);
      const before = this.weights ?? weights;
      this.weights = weights;
      // Gliding to the new weight avoids a click.
      for (const [channel, weight] of weights?.entries() ?? []) hop.add(channel, before![channel]!, weight);
    });
  }

  /** Adds a hop, and returns the products summed over the memory. */
  private remember(hop: Hop, channels: number): Float64Array {
    const size = (channels * (channels + 1)) / 2;
    const latest = this.history.length === HOPS ? this.history.shift()! : new Float64Array(size);
    for (let a = 0, at = 0; a < channels; a++) for (let b = 0; b <= a; b++) latest[at++] = hop.innerProduct(a, b);
    this.history.push(latest);
    const total = new Float64Array(size);
    for (const products of this.history) for (let at = 0; at < size; at++) total[at]! += products[at]!;
    return total;
  }
}
