import { statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { distinct } from '../../core/collections.js';
import { fileError } from '../../core/errors.js';
import { counted, listed } from '../../core/wording.js';
import type { Row } from '../corpus.js';
import { readAmi } from '../known/ami.js';
import { readMahnob } from '../known/mahnob.js';
import { readPodcastFillers } from '../known/podcastfillers.js';
import { readSspnet } from '../known/sspnet.js';
import { readSwitchboard } from '../known/switchboard.js';
import { annotationFiles, readAnnotated } from './annotated.js';
import { type Draft, type Labelled, labelDrafts } from './drafts.js';
import { FileIndex } from './files.js';
import { readFolders } from './folders.js';
import { classLookup } from './label-map.js';
import type { KnownCorpus, Layout, Unmapped } from './layouts.js';
import type { Reader, Source } from './source.js';
import { readLabelTable, TABLE_ENDING } from './table.js';

/** TUM AVIC and SEWA have a label map but no reader: their layouts are not public. */
const READERS: Readonly<Record<Layout, Reader> & Partial<Record<KnownCorpus, Reader>>> = {
  annotations: readAnnotated,
  folders: readFolders,
  table: readLabelTable,
  ami: readAmi,
  sspnet: readSspnet,
  switchboard: readSwitchboard,
  podcastfillers: readPodcastFillers,
  mahnob: readMahnob,
};

export interface ImportSettings extends Pick<Source, 'path' | 'map' | 'examine' | 'coded' | 'columns' | 'timeUnit'> {
  readonly from?: Layout | KnownCorpus;
  /** A further folder in which to look for media. */
  readonly media?: string;
  /** The manifest that will be written. That of an earlier run is no part of the source. */
  readonly out?: string;
  readonly unmapped?: Unmapped;
  /** Its first group, or else all that it matches, in a recording's path is the speaker. */
  readonly speakerPattern?: RegExp;
  readonly language?: string;
}

export interface Imported extends Labelled {
  readonly layout: Layout | KnownCorpus;
}

/** Turns a folder or file in any supported layout into the rows of a manifest. */
export async function importRows(settings: ImportSettings): Promise<Imported> {
  const path = resolve(settings.path);
  const folder = folderOf(path);
  const index = new FileIndex(
    settings.media ? [folder, folderOf(resolve(settings.media))] : [folder],
    settings.out && resolve(settings.out),
  );
  const source: Source = { ...settings, path, folder, index, classOf: classLookup(settings.map), faults: [] };
  const layout = settings.from && READERS[settings.from] ? settings.from : layoutOf(source);
  const drafts = withSpeakers(await READERS[layout]!(source), settings.speakerPattern, source);
  // A folder's name or a table's label is a class by intent. The text of an annotation may be anything.
  const unmapped = settings.unmapped ?? (layout === 'folders' || layout === 'table' ? 'keep' : 'drop');
  const { rows, uses, faults } = labelDrafts(drafts, source.classOf, unmapped);
  return {
    layout,
    rows: rows.map((row): Row => ({ ...row, language: row.language ?? settings.language })),
    uses,
    faults: [...source.faults, ...faults],
  };
}

function folderOf(path: string): string {
  try {
    return statSync(path).isDirectory() ? path : dirname(path);
  } catch (error) {
    throw fileError(path, error);
  }
}

function layoutOf(source: Source): Layout {
  const { path, folder, index, columns } = source;
  if (Object.keys(columns).length > 0) return 'table';
  if (annotationFiles(source).length > 0) return 'annotations';
  const hasTable = index.files.some((file) => TABLE_ENDING.test(file) && dirname(file) === folder);
  return path !== folder || hasTable ? 'table' : 'folders';
}

function withSpeakers(drafts: Draft[], pattern: RegExp | undefined, { path, folder, faults }: Source): Draft[] {
  if (!pattern) return drafts;
  const unmatched: string[] = [];
  const named = drafts.map((draft) => {
    const name = relative(folder, draft.stream.file).replaceAll(sep, '/');
    const match = pattern.exec(name);
    if (!match) unmatched.push(name);
    return match ? { ...draft, stream: { ...draft.stream, speaker: match[1] ?? match[0] } } : draft;
  });
  const names = distinct(unmatched);
  const message = `the speaker pattern does not match ${counted(names.length, 'file')} (${listed(names)}).`;
  if (names.length > 0) faults.push({ severity: 'warning', file: path, message });
  return named;
}
