import * as z from 'zod';
import { messageOf, UsageError } from '../core/errors.js';
import { corpusOf } from '../corpus/corpus.js';
import type { Fault } from '../corpus/faults.js';
import type { LabelUse } from '../corpus/import/drafts.js';
import { importRows } from '../corpus/import/import.js';
import { extendedMap, type LabelMap, readMap, shippedMap, tierRuleSchema } from '../corpus/import/label-map.js';
import { CODED, KNOWN_CORPORA, LAYOUTS, UNMAPPED } from '../corpus/import/layouts.js';
import { saveManifest } from '../corpus/manifest.js';
import { COLUMNS } from '../corpus/rows.js';
import { type Statistics, statisticsOf } from '../corpus/statistics.js';
import { examiner } from '../pipeline/examine-media.js';
import { type RunOptions, withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, path } from './support/options.js';

const mapSchema = z.object({
  from: z
    .enum([...LAYOUTS, ...KNOWN_CORPORA])
    .optional()
    .describe('The layout. Default: going by the files'),
  map: path.optional().describe('A label map in place of the shipped one'),
  labels: z.record(z.string(), z.string()).default({}).describe('Further texts and their classes'),
  tiers: z.record(z.string(), tierRuleSchema).default({}).describe('Further tier rules'),
});

const schema = mapSchema.extend({
  source: path.describe('A folder, an annotation file or a table'),
  out: path.optional().describe('The manifest to write. An existing file is never replaced'),
  media: path.optional().describe('A further folder in which to look for media'),
  unmapped: z.enum(UNMAPPED).optional().describe('Default: keep for tables and class folders, else drop'),
  coded: z.enum(CODED).default('auto').describe('Which time of a recording counts as coded'),
  columns: z
    .partialRecord(z.enum([...COLUMNS, 'duration']), z.string())
    .default({})
    .describe("A table's headings"),
  timeUnit: z.enum(['s', 'ms']).default('s').describe("The unit of a table's times"),
  speakerPattern: z
    .string()
    .optional()
    .describe("A regular expression whose first group, in a file's path, is the speaker"),
  language: z.string().optional().describe('The language of rows that name none'),
});

export type CorpusImportOptions = z.input<typeof schema> & RunOptions;

export interface CorpusImportResult {
  /** False if a file or row was left out for an error, or if nothing was found. */
  readonly ok: boolean;
  readonly layout: string;
  /** The manifest, with paths relative to `out` or else the working folder. Absent, and not written, without a label. */
  readonly csv?: string;
  /** Every text that occurred, with what became of it. */
  readonly labels: readonly LabelUse[];
  readonly faults: readonly Fault[];
  readonly statistics: Statistics;
}

/** The label map that `corpusImport` uses with these options. */
export function corpusLabelMap(options: z.input<typeof mapSchema> & RunOptions = {}): LabelMap {
  checkOptions('corpusLabelMap', options, mapSchema.shape);
  const { from, map, labels, tiers } = mapSchema.parse(options);
  const shipped = shippedMap(KNOWN_CORPORA.find((name) => name === from));
  return extendedMap(map ? readMap(map, shipped) : shipped, { labels, tiers });
}

/** Makes a corpus from media with annotations, a folder for each class, a table, or a known corpus's download. */
export async function corpusImport(options: CorpusImportOptions): Promise<CorpusImportResult> {
  checkOptions('corpusImport', options, schema.shape);
  const { source, out, map, labels, tiers, speakerPattern, ...settings } = schema.parse(options);
  const given = {
    ...settings,
    path: source,
    out,
    map: corpusLabelMap({ from: settings.from, map, labels, tiers }),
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
