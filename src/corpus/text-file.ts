import { readFileSync, statSync } from 'node:fs';
import { fileError } from '../core/errors.js';
import { errorAt } from './faults.js';

/** The largest manifest, table or annotation file: about a million rows. */
const MAX_TEXT_BYTES = 128 * 2 ** 20;

/** Praat saves UTF-16 with a byte order mark as soon as a label leaves ASCII. */
const MARKED_ENCODINGS: Readonly<Record<string, string>> = { feff: 'utf-16be', fffe: 'utf-16le' };

/** The text of a manifest, table or annotation file. */
export function readText(path: string, encoding = 'utf-8'): string {
  const bytes = readBytes(path);
  try {
    return new TextDecoder(MARKED_ENCODINGS[bytes.toString('hex', 0, 2)] ?? encoding, { fatal: true }).decode(bytes);
  } catch {
    throw errorAt(path, undefined, 'is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as "CSV UTF-8").');
  }
}

function readBytes(path: string): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw errorAt(path, undefined, 'is not a file.');
    if (stats.size > MAX_TEXT_BYTES)
      throw errorAt(path, undefined, `is larger than the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB. Divide it.`);
    return readFileSync(path);
  } catch (error) {
    throw fileError(path, error);
  }
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

/** Gives the line number, from 1, of offsets that are asked for in rising order. */
export function lineCounter(text: string): (offset: number) => number {
  const breaks = /\r\n?|\n/g;
  let line = 1;
  let next = breaks.exec(text);
  return (offset) => {
    for (; next && next.index < offset; next = breaks.exec(text)) line++;
    return line;
  };
}
