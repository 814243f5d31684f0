// Parts of a corpus by language.

import { distinct } from '../core/collections.js';
import { IGNORE } from '../core/events.js';
import { listed, quoted } from '../core/wording.js';
import { type Corpus, corpusOf, type Row } from './corpus.js';
import { errorAt } from './faults.js';

export function languagesOf(corpus: Corpus): string[] {
  return distinct(corpus.rows.flatMap((row) => row.language ?? [])).sort();
}

/** The recordings in one language. Rows that name no language go with the rest of their recording. */
export function selectLanguage(corpus: Corpus, language: string): Corpus {
  const speaks = (row: Row): boolean => row.language?.toLowerCase() === language.toLowerCase();
  const rows = corpus.recordings
    .filter((recording) => recording.rows.some(speaks))
    // Another language's events in the same recording must not turn into background.
    .flatMap(({ rows }) =>
      rows.map((row) => (speaks(row) || !row.language || !row.label ? row : { ...row, label: IGNORE })),
    );
  if (rows.length > 0) return corpusOf(corpus.path, rows, corpus.notes);
  const known = languagesOf(corpus);
  const advice = known.length > 0 ? `Its languages are ${listed(known, 20)}.` : 'Add a language column.';
  throw errorAt(corpus.path, undefined, `has no rows in the language ${quoted(language)}. ${advice}`);
}
