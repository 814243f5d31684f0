import { counted, listed } from '../../core/wording.js';
import { errorAt, type Fault } from '../faults.js';
import type { Examine } from '../media-facts.js';
import type { Column } from '../rows.js';
import type { Draft } from './drafts.js';
import type { FileIndex } from './files.js';
import type { ClassLookup, LabelMap } from './label-map.js';

import type { Coded } from './layouts.js';

/** What a reader is given: the user's files and options, and a list for what is wrong with them. */
export interface Source {
  /** The folder or file that the user named. */
  readonly path: string;
  /** That folder, or that file's. */
  readonly folder: string;
  readonly index: FileIndex;
  readonly map: LabelMap;
  readonly classOf: ClassLookup;
  readonly examine: Examine;
  readonly coded: Coded;
  /** The user's headings for a table's columns. */
  readonly columns: Readonly<Partial<Record<Column | 'duration', string>>>;
  readonly timeUnit: 's' | 'ms';
  readonly faults: Fault[];
}

/** Every layout of a corpus becomes drafts. Nothing after a reader knows where labels came from. */
export type Reader = (source: Source) => Draft[] | Promise<Draft[]>;

/** The file that the user named, or else the only one under the folder whose path fits. */
export function soleFile({ path, folder, index }: Source, pattern: RegExp, what: string): string {
  if (path !== folder) return path;
  const found = index.files.filter((file) => pattern.test(file));
  if (found.length === 1) return found[0]!;
  const cause =
    found.length === 0
      ? `holds no ${what}.`
      : `holds several files that could be its ${what}: ${listed(found)}. Name one.`;
  throw errorAt(path, undefined, cause);
}

/** People download a part of a large corpus, so annotations without media are one warning, not a fault each. */
export function noteAbsentMedia({ path, faults }: Source, names: readonly string[]): void {
  if (names.length === 0) return;
  const message = `left out for lack of media: ${counted(names.length, 'recording')} (${listed(names, 3)}). If they lie elsewhere, give --media.`;
  faults.push({ severity: 'warning', file: path, message });
}
