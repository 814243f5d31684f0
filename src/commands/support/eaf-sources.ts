import { readdirSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { fileError, InputError, UsageError } from '../../core/errors.js';
import type { BatchInput } from '../../pipeline/batch/inputs.js';

/** The user's ELAN file for each input's path: `source` itself, or the file in that folder that bears the input's name. */
export function eafSources(source: string, inputs: readonly BatchInput[]): Map<string, string> {
  const names = listFolder(source);
  if (!names) {
    if (inputs.length > 1)
      throw new UsageError(`detect: ${source} cannot belong to ${inputs.length} inputs. Name a folder of ELAN files.`);
    return new Map(inputs.map(({ path }) => [path, source]));
  }
  const byStem = new Map(names.filter((name) => /\.eaf$/i.test(name)).map((name) => [parse(name).name, name]));
  const owners = new Map<string, string>();
  for (const { path } of inputs.filter(({ problem }) => !problem)) {
    const { name, base } = parse(resolve(path));
    const found = byStem.get(base) ?? byStem.get(name);
    if (found === undefined) throw new InputError(`${source}: has no ${name}.eaf for ${path}.`);
    if (owners.has(found))
      throw new UsageError(`detect: ${found} fits both ${owners.get(found)} and ${path}. Run them apart.`);
    owners.set(found, path);
  }
  return new Map([...owners].map(([name, path]) => [path, join(source, name)]));
}

function listFolder(path: string): string[] | undefined {
  try {
    return statSync(path).isDirectory() ? readdirSync(path) : undefined;
  } catch (error) {
    throw fileError(path, error);
  }
}
