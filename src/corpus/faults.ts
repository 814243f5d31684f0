import { InputError } from '../core/errors.js';

/** Something wrong with a user's file. A warning leaves it usable. */
export interface Fault {
  readonly severity: 'error' | 'warning';
  readonly file: string;
  readonly line?: number;
  readonly message: string;
}

/** `file:line: message`, which editors can follow. */
export function describeFault({ file, line, message }: Omit<Fault, 'severity'>): string {
  return `${file}${line ? `:${line}` : ''}: ${message}`;
}

export function errorAt(file: string, line: number | undefined, message: string): InputError {
  return new InputError(describeFault({ file, line, message }));
}

/** A message about a file as a fault. The message may begin with the file and a line, as those of `errorAt` do. */
export function faultOf(file: string, message: string): Fault {
  const [place = '', line] = message.startsWith(`${file}:`)
    ? (/^:(?:(\d+):)? ?/.exec(message.slice(file.length)) ?? [])
    : [];
  return {
    severity: 'error',
    file,
    line: Number(line) || undefined,
    message: place ? message.slice(file.length + place.length) : message,
  };
}
