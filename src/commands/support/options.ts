import * as z from 'zod';
import { parseOptions } from '../../core/options.js';
import type { RunOptions } from '../../pipeline/workspace.js';

/** A check for each of a command's own options. */
export type OptionChecks<Options> = Record<Exclude<keyof Options, keyof RunOptions>, z.ZodType>;

export const path = z.string().min(1);
export const seed = z.int().optional();
export const flag = z.boolean().optional();
export const features = z.string().optional();
export const sensitivity = z.number().min(0).max(1).optional();
export const shard = z
  .strictObject({ index: z.int().min(1), count: z.int().min(1) })
  .refine(({ index, count }) => index <= count, 'its index is past its count')
  .optional();

export const callback = z.custom((value) => typeof value === 'function', 'expected a function').optional();

export const cacheOptions = z.strictObject({
  folder: path.optional(),
  limit: z.number().min(0).optional(),
  keepFaces: flag,
});

const RUN_CHECKS: Record<keyof RunOptions, z.ZodType> = {
  jobs: z.int().min(1).optional(),
  cache: z.union([path, cacheOptions]).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: callback,
  onMessage: callback,
};

/** Throws a `UsageError` for an unknown or ill-typed option, since a misspelt one would give a believable result. */
export function checkOptions<Options extends object>(
  command: string,
  options: Options,
  checks: OptionChecks<Options>,
): void {
  parseOptions(z.strictObject({ ...checks, ...RUN_CHECKS }), options, command);
}
