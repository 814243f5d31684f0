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
