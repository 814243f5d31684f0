import { setFlagsFromString } from 'node:v8';

/** The builds of every kernel: plain 128-bit SIMD, and the same with fused multiply-add. */
export const VARIANTS = ['simd', 'fma'] as const;
export type Variant = (typeof VARIANTS)[number];

/** A module whose one function holds an `f32x4.relaxed_madd`. */
const FMA_PROBE = Buffer.from('0061736d0100000001080160037b7b7b017b030201000a0d010b00200020012002fd85020b', 'hex');

/** The fastest build that this process can run. `VOCALBURST_KERNELS=simd` forces the plain one. */
export function currentVariant(): Variant {
  return process.env.VOCALBURST_KERNELS !== 'simd' && WebAssembly.validate(FMA_PROBE) ? 'fma' : 'simd';
}

/**
 * Turns on the V8 features that the faster kernels need, for the whole process. The CLI calls it; a program that uses
 * the library may, before anything else.
 */
export function enableFastKernels(): void {
  if (!WebAssembly.validate(FMA_PROBE)) setFlagsFromString('--experimental-wasm-relaxed-simd');
}
