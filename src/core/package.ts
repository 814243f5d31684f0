import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A path inside the installed package, such as `packagePath('models', name)`. */
export function packagePath(...parts: readonly string[]): string {
  return join(import.meta.dirname, '..', '..', ...parts);
}

export const packageVersion: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
