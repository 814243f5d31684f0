import * as z from 'zod';
import { messageOf, UsageError } from '../core/errors.js';
import { corpusOf } from '../corpus/corpus.js';
import type { Fault } from '../corpus/faults.js';
import type { LabelUse } from '../corpus/import/drafts.js';
import { importRows } from '../corpus/import/import.js';
import {
  extendedMap,
  type LabelMap,
  readMap,
  shippedMap,
  type TierRule,
  tierRuleSchema,
} from '../corpus/import/label-map.js';
import {
  CODED,
  type Coded,
  KNOWN_CORPORA,
  type KnownCorpus,
  LAYOUTS,
  type Layout,
  UNMAPPED,
  type Unmapped,
} from '../corpus/import/layouts.js';
import { saveManifest } from '../corpus/manifest.js';
import { COLUMNS, type Column } from '../corpus/rows.js';
import { type CorpusStatistics, statisticsOf } from '../corpus/statistics.js';
import { examiner } from '../pipeline/examine-media.js';
import { type RunOptions, withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, type OptionChecks, path } from './support/options.js';

export interface LabelMapOptions {
  /** The layout, or the known corpus whose reader and label map are used. Default: going by the files. */
  readonly from?: Layout | KnownCorpus;
  /** A label map in place of the shipped one. */
  readonly map?: string;
  /** Further texts and their classes. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Further rules, by the pattern of a tier's name. */
  readonly tiers?: Readonly<Record<string, TierRule>>;
}

export interface CorpusImportOptions extends LabelMapOptions, RunOptions {
  /** A folder, an annotation file or a table. */
  readonly source: string;
  /** The manifest to write. An existing file is never replaced. */
  readonly out?: string;
  /** A further folder in which to look for media. */
  readonly media?: string;
  /** What a text becomes that the map does not know. Default: `keep` for tables and class folders, else `drop`. */
  readonly unmapped?: Unmapped;
  /** Which time of a recording counts as coded; the rest becomes `ignore`. Default: `auto`. */
  readonly coded?: Coded;
  /** A table's own headings for the columns of a corpus. */
  readonly columns?: Readonly<Partial<Record<Column | 'duration', string>>>;
  /** The unit of a table's times. Default: `s`. */
  readonly timeUnit?: 's' | 'ms';
  /** A regular expression whose first group, in a file's path, is the speaker. */
  readonly speakerPattern?: string;
  /** The language of rows that name none. */
  readonly language?: string;
}

export interface CorpusImportResult {
  /** False if a file or row was left out for an error, or if nothing was found. */
  readonly ok: boolean;
  readonly layout: string;
  /** The manifest, with paths relative to `out` or else the working folder. Absent, and not written, without a label. */
  readonly csv?: string;
  /** Every text that occurred, with what became of it. */
  readonly labels: readonly LabelUse[];
  readonly faults: readonly Fault[];
  readonly statistics: CorpusStatistics;
}

const MAP_CHECKS: OptionChecks<LabelMapOptions> = {
  from: z.enum([...LAYOUTS, ...KNOWN_CORPORA]).optional(),
  map: path.optional(),
  labels: z.record(z.string(), z.string()).optional(),
  tiers: z.record(z.string(), tierRuleSchema).optional(),
};

const CHECKS: OptionChecks<CorpusImportOptions> = {
  ...MAP_CHECKS,
  source: path,
  out: path.optional(),
  media: path.optional(),
  unmapped: z.enum(UNMAPPED).optional(),
  coded: z.enum(CODED).optional(),
  columns: z.partialRecord(z.enum([...COLUMNS, 'duration']), z.string()).optional(),
  timeUnit: z.enum(['s', 'ms']).optional(),
  speakerPattern: z.string().optional(),
  language: z.string().optional(),
};

/** The label map that `corpusImport` uses with these options. */
export function corpusLabelMap(options: LabelMapOptions = {}): LabelMap {
  checkOptions('corpusLabelMap', options, MAP_CHECKS);
  return labelMapOf(options);
}

function labelMapOf({ from, map, labels = {}, tiers = {} }: LabelMapOptions): LabelMap {
  const shipped = shippedMap(KNOWN_CORPORA.find((name) => name === from));
  return extendedMap(map ? readMap(map, shipped) : shipped, { labels, tiers });
}

/** Makes a corpus from media with annotations, a folder for each class, a table, or a known corpus's download. */
export async function corpusImport(options: CorpusImportOptions): Promise<CorpusImportResult> {
  checkOptions('corpusImport', options, CHECKS);
  const { source, out, from, media, unmapped, language, speakerPattern } = options;
  const { coded = 'auto', columns = {}, timeUnit = 's' } = options;
  const given = {
    path: source,
    out,
    from,
    media,
    unmapped,
    language,
    coded,
    columns,
    timeUnit,
    map: labelMapOf(options),
    speakerPattern: speakerPattern === undefined ? undefined : compiled(speakerPattern),
  };
  const { layout, rows, uses, faults } = await withWorkspace(options, (workspace) =>
    importRows({ ...given, examine: examiner(workspace) }),
  );
  const corpus = corpusOf(source, rows);
  // Where there were texts and none became a class, the map is wrong: the recordings are not free of events.
  const isEmpty = rows.length === 0 || (corpus.classes.length === 0 && uses.some((use) => !use.mapped));
  if (isEmpty) {
    const message =
      rows.length > 0
        ? 'nothing was imported: no text maps to a class. Give --label TEXT=CLASS, or --unmapped keep.'
        : 'nothing was imported. It needs media with annotations of the same name, a folder for each class, or a table.';
    faults.push({ severity: 'error', file: source, message });
  }
  return {
    ok: faults.every((fault) => fault.severity !== 'error'),
    layout,
    csv: isEmpty ? undefined : await saveManifest(rows, out),
    labels: uses,
    faults,
    statistics: statisticsOf(corpus),
  };
}

function compiled(pattern: string): RegExp {
  try {
    return new RegExp(pattern);
  } catch (error) {
    throw new UsageError(`speakerPattern: ${messageOf(error)}`);
  }
}
