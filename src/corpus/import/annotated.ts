import { existsSync } from 'node:fs';
import { basename, dirname, extname, relative, resolve } from 'node:path';
import { distinct, groupBy } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { counted, listed, quoted } from '../../core/wording.js';
import { endingOf, isRecordingFile } from '../../media/endings.js';
import { ANNOTATION_ENDINGS, readAnnotations } from '../annotations/read.js';
import type { AnnotationFile, LinkedMedia } from '../annotations/tier.js';
import { faultOf } from '../faults.js';
import type { Draft } from './drafts.js';
import { stemOf } from './files.js';
import type { Medium, Pairing } from './pairing.js';
import type { Source } from './source.js';
import { hasEvents, pairingDrafts } from './tiers.js';

/** Annotations with the media that they are about, before those are examined. */
interface Link extends Omit<Pairing, 'media'> {
  readonly media: readonly Omit<Medium, 'facts'>[];
}

/** The annotation files of a source. Plain text and tables count only beside media of their name. */
export function annotationFiles(source: Source): string[] {
  const { path, folder, index } = source;
  return (path === folder ? index.files : [path]).filter((file) => {
    if (formatRank(file) < 0) return false;
    return !['txt', 'csv'].includes(endingOf(file)) || sameNamed(source, stemOf(file), file)?.length !== 0;
  });
}

/** Reads annotation files with the media that they link to, or that have their names. */
export async function readAnnotated(source: Source): Promise<Draft[]> {
  const files = annotationFiles(source);
  const links = files.flatMap((file) => linksOf(source, file));
  const facts = await source.examine(distinct(links.flatMap(({ media }) => media.map(({ file }) => file))));
  for (const [file, known] of facts) if (typeof known === 'string') source.faults.push(faultOf(file, known));
  const pairings = links.flatMap((link) => {
    const media = link.media.flatMap((medium) => {
      const known = facts.get(medium.file)!;
      return typeof known === 'string' ? [] : { ...medium, facts: known };
    });
    return media.length === link.media.length ? { ...link, media } : [];
  });
  noteUnannotated(source, links);
  const recordings = groupBy(pairings, ({ media }) => media.map(({ file }) => file).sort()[0]);
  const chosen = [...recordings.values()].map((rivals) => bestOf(source, rivals));
  noteEventless(source, chosen);
  return chosen.flatMap((pairing) => pairingDrafts(source, pairing));
}

function formatRank(file: string): number {
  return ANNOTATION_ENDINGS.indexOf(extname(file).toLowerCase());
}

/** Two files about one recording are mostly one annotation in two formats, whose events must not count twice. */
function bestOf(source: Source, rivals: readonly Pairing[]): Pairing {
  const isApart = ({ file, media }: Pairing): number => Number(dirname(file) !== dirname(media[0]!.file));
  const ranked = rivals.toSorted(
    (a, b) => isApart(a) - isApart(b) || formatRank(a.file) - formatRank(b.file) || a.file.length - b.file.length,
  );
  // Subtitles may mark what a transcript beside them does not, but a namesake in another folder is not a second choice.
  const best = ranked.find((rival) => isApart(rival) === isApart(ranked[0]!) && hasEvents(source, rival)) ?? ranked[0]!;
  for (const { file } of ranked.filter((rival) => rival !== best))
    source.faults.push({
      severity: 'warning',
      file,
      message: `left out: ${basename(best.file)} annotates the same recording.`,
    });
  return best;
}

function linksOf(source: Source, file: string): Link[] {
  let annotations: AnnotationFile;
  try {
    annotations = readAnnotations(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A transcript or a table of something else may bear a recording's name.
    const mayBeOther = ['txt', 'csv'].includes(endingOf(file)) && faultOf(file, error.message).line === 1;
    source.faults.push({ ...faultOf(file, error.message), severity: mayBeOther ? 'warning' : 'error' });
    return [];
  }
  const recordings =
    annotations.tiers.length > 0
      ? [...groupBy(annotations.tiers, (tier) => tier.recording)]
      : [[undefined, []] as const];
  return recordings.flatMap(([name, tiers]) => {
    const linked = linkedFiles(source, file, annotations.media ?? []);
    const names = name === undefined ? [stemOf(file)] : recordings.length > 1 ? [name] : [stemOf(file), name];
    const found = names.map((candidate) => sameNamed(source, candidate, file)).find((paths) => paths?.length !== 0);
    // A linked file that was renamed or converted keeps its time origin.
    const origin = annotations.media?.[0]?.origin ?? 0;
    const media = linked.length > 0 ? linked : (found ?? []).map((path) => ({ file: path, origin }));
    if (media.length > 0) return { file, tiers, extent: annotations.extent, media };
    const message = names.some((candidate) => source.index.mediaNamed(candidate).length > 0)
      ? `several folders hold media named ${quoted(names[0]!)}. Put it beside its recording.`
      : `found no media named ${quoted(names[0]!)}. Put them in the folder, or give --media.`;
    source.faults.push({ severity: 'error', file, message });
    return [];
  });
}

/** Also for "call.wav.TextGrid" and "call.en.vtt". Undefined where the name is ambiguous. */
function sameNamed({ index }: Source, name: string, near: string): string[] | undefined {
  return index.mediaNear(index.mediaNamed(name).length > 0 ? name : stemOf(name), near);
}

/** Follows links as they stand, and else by their last name: most were made on another machine. */
function linkedFiles(source: Source, file: string, media: readonly LinkedMedia[]): Link['media'] {
  const found = media.flatMap(({ paths, origin }) => {
    const direct = paths
      .map((path) => resolve(dirname(file), path))
      .find((path) => isRecordingFile(path) && existsSync(path));
    const moved = paths.flatMap((path) => {
      const near = source.index.mediaNear(stemOf(path), file) ?? [];
      return near.filter((other) => endingOf(other) === endingOf(path)).concat(near);
    });
    const path = direct ?? moved[0];
    if (!path && paths[0])
      source.faults.push({
        severity: 'warning',
        file,
        message: `its linked file ${quoted(basename(paths[0]))} was not found.`,
      });
    return path ? [{ file: path, origin }] : [];
  });
  return [...groupBy(found, (medium) => medium.file).values()].map(([first]) => first!);
}

/** Media that nobody annotated must not pass for recordings without events. */
function noteUnannotated({ path, folder, index, faults }: Source, links: readonly Link[]): void {
  const used = new Set(links.flatMap(({ media }) => media.map(({ file }) => file)));
  const unused = index.files
    .filter((file) => isRecordingFile(file) && !used.has(file))
    .map((file) => relative(folder, file));
  if (unused.length === 0 || path !== folder) return;
  const message = `left out for lack of annotations: ${counted(unused.length, 'media file')} (${listed(unused)}).`;
  faults.push({ severity: 'warning', file: path, message });
}

/** A transcript or a diarisation says nothing about laughter, and only the user can tell it from coding without finds. */
function noteEventless(source: Source, pairings: readonly Pairing[]): void {
  const hasText = ({ tiers }: Pairing): boolean => tiers.some(({ annotations }) => annotations.length > 0);
  const files = distinct(
    pairings
      .filter((pairing) => hasText(pairing) && !hasEvents(source, pairing))
      .map(({ file }) => relative(source.folder, file)),
  );
  const message = `no text maps to an event in ${counted(files.length, 'file')} (${listed(files)}). Remove any that was not coded for events.`;
  if (files.length > 0) source.faults.push({ severity: 'warning', file: source.path, message });
}
