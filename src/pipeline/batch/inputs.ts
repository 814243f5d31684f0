import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { fileError, InputError, messageOf } from '../../core/errors.js';
import { linesOf, readText } from '../../corpus/text-file.js';
import { isRecordingFile, isStillFile } from '../../media/endings.js';

/** One unit of a batch. */
export interface BatchInput {
  /** The file, or the folder of a group, as the user would write it. */
  readonly path: string;
  /** Every file that its result depends on. */
  readonly files: readonly string[];
  /** Why it cannot be used, if that is known already. It fails in its turn, so that it spares the rest. */
  readonly problem?: string;
}

export interface InputOptions {
  /** A text file with a further input on each line. */
  readonly list?: string;
  /** Takes pictures from folders too. */
  readonly stills?: boolean;
  /** The files below a folder that together make one input, if there are such. */
  readonly group?: (folder: string) => readonly string[] | undefined;
}

const GLOB = /[*?[{]/;

function single(path: string): BatchInput {
  return { path, files: [path] };
}

function unusable(path: string, error: unknown): BatchInput {
  return { path, files: [], problem: messageOf(fileError(path, error)) };
}

/** Nothing for a path that cannot be examined; reading it later gives the reason. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function isWanted(path: string, { stills }: InputOptions): boolean {
  return isRecordingFile(path) || (stills === true && isStillFile(path));
}

/** The recordings below a folder. Hidden names are skipped: macOS leaves a `._NAME` beside each file that it copies. */
function walk(folder: string, options: InputOptions, above: readonly string[] = []): BatchInput[] {
  try {
    const real = realpathSync(folder);
    if (above.includes(real)) return [];
    const found = readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.'))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory() || (entry.isSymbolicLink() && statsOf(path)?.isDirectory()))
          return walk(path, options, [...above, real]);
        return isWanted(path, options) ? [single(path)] : [];
      });
    const files = options.group?.(folder);
    if (!files) return found;
    const grouped = new Set(files.map((file) => resolve(file)));
    const rest = found.filter((input) => !input.files.some((file) => grouped.has(resolve(file))));
    return [{ path: folder, files }, ...rest];
  } catch (error) {
    return [unusable(folder, error)];
  }
}

async function expand(path: string, options: InputOptions): Promise<BatchInput[]> {
  const stats = statsOf(path);
  // A name that exists is taken as it is, however much it looks like a pattern.
  if (stats ? !stats.isDirectory() : !GLOB.test(path)) return [single(path)];
  const found = stats ? walk(path, options) : await match(path, options);
  if (found.length > 0) return found;
  return [unusable(path, new InputError(`${path}: ${stats ? 'holds no recordings' : 'no such file, and no match'}`))];
}

async function match(pattern: string, options: InputOptions): Promise<BatchInput[]> {
  const { glob } = await import('tinyglobby');
  const paths = await glob(pattern, { onlyFiles: false, expandDirectories: false, absolute: isAbsolute(pattern) });
  // A pattern such as `calls/*` also meets notes and annotations; one that states an ending means it.
  const statesEnding = /\.[^/*]+$/.test(pattern);
  return paths.sort().flatMap((path) => {
    if (statsOf(path)?.isDirectory()) return walk(path.replace(/\/$/, ''), options);
    return statesEnding || isWanted(path, options) ? [single(path)] : [];
  });
}

/** A list's paths are relative to the list or, as `find` writes them, to the working folder. */
function readList(list: string): string[] {
  const lines = linesOf(readText(list)).filter((line) => line.trim() !== '');
  if (lines.length === 0) throw new InputError(`${list}: lists no files`);
  return lines.map((line) => {
    const spellings = [line, line.trim().replace(/^"(.*)"$/, '$1')];
    const paths = spellings.flatMap((path) => (isAbsolute(path) ? [path] : [join(dirname(list), path), path]));
    return paths.find((path) => existsSync(path)) ?? paths[0]!;
  });
}

/** The inputs that files, folders and globs stand for: each once, in the order given, and by name within a folder. */
export async function listInputs(paths: readonly string[], options: InputOptions = {}): Promise<BatchInput[]> {
  const inputs = new Map<string, BatchInput>();
  for (const path of [...paths, ...(options.list === undefined ? [] : readList(options.list))])
    for (const input of await expand(path, options))
      if (!inputs.has(resolve(input.path))) inputs.set(resolve(input.path), input);
  return [...inputs.values()];
}
