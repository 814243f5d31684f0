import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** Writes a hash of the source, by which a build tells the results that it may resume from those of another build. */
export function writeBuildId(): void {
  const hash = createHash('sha256');
  for (const file of globSync('src/**').sort()) hash.update(file).update(readFileSync(file));
  writeFileSync('dist/build-id', hash.digest('hex'));
}
