import { getSystemErrorMap } from 'node:util';

/** A file or corpus cannot be used. The message names it and says why. The CLI exits with status 1. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

/** An option or argument is wrong. The CLI exits with status 2. */
export class UsageError extends Error {
  override readonly name: string = 'UsageError';
}

/** The message of anything thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The operating system's refusal to read or write a path, as a line for the user. Other errors come back unchanged. */
export function fileError(path: string, error: unknown): unknown {
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException | undefined)?.errno ?? 0)?.[1];
  return cause ? new InputError(`${path}: ${cause}`, { cause: error }) : error;
}
