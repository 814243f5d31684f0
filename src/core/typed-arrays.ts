import { sum } from './collections.js';

/** The bytes behind a typed array, without a copy. */
export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Blocks copied end to end. */
export function joinFloats(blocks: readonly Float32Array[]): Float32Array {
  const whole = new Float32Array(sum(blocks.map((block) => block.length)));
  let at = 0;
  for (const block of blocks) {
    whole.set(block, at);
    at += block.length;
  }
  return whole;
}

/** The inner product, summed in double precision, of the values from `from` up to `to`. */
export function innerProduct(a: Float32Array, b: Float32Array, from = 0, to: number = a.length): number {
  let total = 0;
  for (let i = from; i < to; i++) total += a[i]! * b[i]!;
  return total;
}

/** The value that a `share` of the others lie below, without interpolation; nothing when there are none. */
export function quantile(values: Float32Array, share: number): number | undefined {
  return values.toSorted()[Math.floor(share * (values.length - 1))];
}
