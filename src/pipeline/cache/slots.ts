// Results of the product's own code, such as a trained cell of an experiment, kept so that a stopped run resumes.
import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { once } from '../../core/once.js';
import { packagePath } from '../../core/package.js';
import { currentVariant } from '../../kernels/variant.js';
import type { Cache } from './cache.js';

/** A hash of the source that this build was made from. */
export const buildId: () => string = once(() => readFileSync(packagePath('dist', 'build-id'), 'utf8'));

/** A place for one value. */
export interface Slot<Value> {
  load(): Value | undefined;
  save(value: Value): void;
}

/** The slot for what this build makes of `inputs`. */
export function slotFor<Value>(cache: Cache, ...inputs: readonly unknown[]): Slot<Value> {
  const key = cache.key('value', buildId(), process.versions.v8, currentVariant(), ...inputs);
  return {
    load(): Value | undefined {
      const entry = cache.open(key);
      if (!entry) return undefined;
      const bytes = entry.read(0, entry.size);
      entry.close();
      return deserialize(bytes);
    },
    save(value: Value): void {
      const writer = cache.create(key);
      writer.append(serialize(value));
      writer.commit(null);
    },
  };
}
