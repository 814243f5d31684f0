import { basename, dirname, extname, relative, resolve, sep } from 'node:path';
import type { XmlElement } from '@rgrove/parse-xml';
import { frameRange } from '../../core/frames.js';
import type { Seconds } from '../../core/interval.js';
import { errorAt } from '../faults.js';
import { readText } from '../text-file.js';
import { eafRoot, linkedMedia } from './eaf.js';
import { type Tier, withoutOverlaps } from './tier.js';
import { childrenOf, xmlEscaped } from './xml.js';

const TYPE_ID = 'vocalburst';
const TYPE = `<LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="${TYPE_ID}" TIME_ALIGNABLE="true"/>`;

/** ELAN chooses the player, and whether to draw a waveform, by these. */
const MIME_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^\.wav$/i, 'audio/x-wav'],
  [/^\.(mp3|m4a|aac|flac|ogg|oga|opus|aiff?|wma)$/i, 'audio/*'],
  [/^\.(mp4|m4v)$/i, 'video/mp4'],
  [/^\.mov$/i, 'video/quicktime'],
  [/^\.mpe?g$/i, 'video/mpeg'],
  [/(?:)/, 'video/*'],
];

/** An ELAN file that is to lie in `folder`, with links to its media. Its date is fixed, so equal events give equal files. */
export function eafText(tiers: readonly Tier[], options: { media: readonly string[]; folder: string }): string {
  const links = options.media.map((file) => {
    const type = MIME_TYPES.find(([ending]) => ending.test(extname(file)))![1];
    const absolute = `file:///${resolve(file).replaceAll(sep, '/').replace(/^\//, '')}`;
    const link = relativeLink(file, options.folder);
    return `\n        <MEDIA_DESCRIPTOR MEDIA_URL="${xmlEscaped(absolute)}" MIME_TYPE="${type}" ${link}/>`;
  });
  const { slots, elements, lastId } = newTiers(tiers, { origin: 0, lastId: 0, lastSlot: 0, taken: [] });
  return `<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="vocalburst" DATE="1970-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">${links.join('')}
        ${lastIdProperty(lastId)}
    </HEADER>
    <TIME_ORDER>${slots}
    </TIME_ORDER>${elements}
    ${TYPE}
</ANNOTATION_DOCUMENT>
`;
}

/** Replaces the text from `start` to `end`. */
interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/**
 * A copy of an ELAN file with further tiers, to lie in `folder`. The text is spliced, not rebuilt, so all else stays as
 * it was. The tiers' times are on the clock of `media`, by default the first linked file.
 */
export function eafWithTiers(
  path: string,
  tiers: readonly Tier[],
  options: { folder: string; media?: string },
): string {
  const text = readText(path);
  const root = eafRoot(text, path);
  const [header] = childrenOf(root, 'HEADER');
  const [order] = childrenOf(root, 'TIME_ORDER');
  if (!order) throw errorAt(path, undefined, 'is not a whole ELAN file: it has no TIME_ORDER.');
  const media = linkedMedia(root, path);
  const own = media.find(({ paths }) => paths.some((linked) => basename(linked) === basename(options.media ?? '')));
  const { slots, elements, lastId } = newTiers(tiers, {
    origin: (own ?? media[0])?.origin ?? 0,
    lastId: highest(text, /(?:ANNOTATION_ID\s*=\s*["']a|lastUsedAnnotationId["']\s*>\s*)(\d{1,15})/g),
    lastSlot: highest(text, /TIME_SLOT_ID\s*=\s*["']ts(\d{1,15})/g),
    taken: childrenOf(root, 'TIER').map((tier) => tier.attributes.TIER_ID ?? ''),
  });
  const hasType = childrenOf(root, 'LINGUISTIC_TYPE').some((type) => type.attributes.LINGUISTIC_TYPE_ID === TYPE_ID);
  const lastSlot = childrenOf(order).at(-1);
  const edits: Edit[] = [
    ...movedLinks(text, header, dirname(path), options.folder),
    ...childrenOf(header, 'PROPERTY')
      .filter((property) => property.attributes.NAME === 'lastUsedAnnotationId')
      .map((property) => replacing(property, lastIdProperty(lastId))),
    lastSlot ? after(lastSlot, slots) : replacing(order, `<TIME_ORDER>${slots}\n    </TIME_ORDER>`),
    after(childrenOf(root, 'TIER').at(-1) ?? order, hasType ? elements : `${elements}\n    ${TYPE}`),
  ];
  return edits
    .sort((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text)
    .replace(/^(<\?xml[^>]*encoding\s*=\s*["'])UTF-16\w*/i, '$1UTF-8');
}

function replacing({ start, end }: XmlElement, text: string): Edit {
  return { start, end, text };
}

function after({ end }: XmlElement, text: string): Edit {
  return { start: end, end, text };
}

/** Relative links must still lead to the media from the copy's folder. */
function movedLinks(text: string, header: XmlElement | undefined, from: string, to: string): Edit[] {
  if (resolve(from) === resolve(to)) return [];
  return childrenOf(header, 'MEDIA_DESCRIPTOR').flatMap((element) => {
    const url = element.attributes.RELATIVE_MEDIA_URL;
    if (!url) return [];
    const link = relativeLink(resolve(from, url.replace(/^file:\/?/, '')), to);
    const source = text.slice(element.start, element.end);
    return replacing(
      element,
      source.replace(/RELATIVE_MEDIA_URL\s*=\s*("[^"]*"|'[^']*')/, () => link),
    );
  });
}

function relativeLink(file: string, folder: string): string {
  const path = relative(folder, file).replaceAll(sep, '/');
  return `RELATIVE_MEDIA_URL="${xmlEscaped(path.startsWith('../') ? path : `./${path}`)}"`;
}

function lastIdProperty(lastId: number): string {
  return `<PROPERTY NAME="lastUsedAnnotationId">${lastId}</PROPERTY>`;
}

function highest(text: string, pattern: RegExp): number {
  return [...text.matchAll(pattern)].reduce((most, match) => Math.max(most, Number(match[1])), 0);
}

/** The markup of tiers and their time slots, with ids and names that the document does not use yet. */
function newTiers(
  tiers: readonly Tier[],
  document: { origin: Seconds; lastId: number; lastSlot: number; taken: readonly string[] },
): { slots: string; elements: string; lastId: number } {
  const layers = withoutOverlaps(
    tiers.map((tier) => inMilliseconds(tier, document.origin)),
    document.taken,
  );
  const slots: { id: string; time: number }[] = [];
  const slotAt = (time: number): string => {
    slots.push({ id: `ts${document.lastSlot + slots.length + 1}`, time });
    return slots.at(-1)!.id;
  };
  let { lastId } = document;
  const elements = layers.map(({ name, speaker, annotations }) => {
    const body = annotations.map(
      ({ start, end, label }) => `
        <ANNOTATION>
            <ALIGNABLE_ANNOTATION ANNOTATION_ID="a${++lastId}" TIME_SLOT_REF1="${slotAt(start)}" TIME_SLOT_REF2="${slotAt(end)}">
                <ANNOTATION_VALUE>${xmlEscaped(label)}</ANNOTATION_VALUE>
            </ALIGNABLE_ANNOTATION>
        </ANNOTATION>`,
    );
    const participant = speaker ? ` PARTICIPANT="${xmlEscaped(speaker)}"` : '';
    return `\n    <TIER LINGUISTIC_TYPE_REF="${TYPE_ID}"${participant} TIER_ID="${xmlEscaped(name)}">${body.join('')}\n    </TIER>`;
  });
  const order = slots
    .sort((a, b) => a.time - b.time)
    .map(({ id, time }) => `\n        <TIME_SLOT TIME_SLOT_ID="${id}" TIME_VALUE="${time}"/>`);
  return { slots: order.join(''), elements: elements.join(''), lastId };
}

/** ELAN has no time before its origin, so what lies there is cut off. */
function inMilliseconds(tier: Tier, origin: Seconds): Tier {
  const annotations = tier.annotations.flatMap(({ start, end, label }) => {
    const { from, to } = frameRange({ start: Math.max(0, start - origin), end: end - origin }, 1000);
    return to > from ? [{ start: from, end: to, label }] : [];
  });
  return { ...tier, name: tier.name || 'events', annotations };
}
