import { unescape as percentDecoded } from 'node:querystring';
import type { XmlElement } from '@rgrove/parse-xml';
import { groupBy } from '../../core/collections.js';
import type { Interval, Seconds } from '../../core/interval.js';
import { quoted } from '../../core/wording.js';
import { errorAt } from '../faults.js';
import { lineCounter } from '../text-file.js';
import { roundTime } from '../time.js';
import type { AnnotationFile, LinkedMedia } from './tier.js';
import { childrenOf, xmlRoot } from './xml.js';

/** An ALIGNABLE_ANNOTATION or a REF_ANNOTATION. */
interface Entry {
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly label: string;
  readonly line: number;
}

interface EafTier {
  readonly attributes: Entry['attributes'];
  readonly entries: readonly Entry[];
}

export function eafRoot(text: string, file: string): XmlElement {
  const root = xmlRoot(text, file);
  if (root.name !== 'ANNOTATION_DOCUMENT')
    throw errorAt(file, 1, 'is not an ELAN file: it has no ANNOTATION_DOCUMENT.');
  const units = childrenOf(root, 'HEADER')[0]?.attributes.TIME_UNITS ?? 'milliseconds';
  if (units !== 'milliseconds') throw errorAt(file, undefined, `its times are in ${quoted(units)}, not milliseconds.`);
  return root;
}

/** Reads an ELAN file. Times are on the document's clock: add a medium's `origin` to get that medium's. */
export function parseEaf(text: string, file: string): AnnotationFile {
  const root = eafRoot(text, file);
  const lineAt = lineCounter(text);
  const tiers = childrenOf(root, 'TIER').map((tier) => ({
    attributes: tier.attributes,
    entries: childrenOf(tier, 'ANNOTATION')
      .flatMap((annotation) => childrenOf(annotation))
      .map((entry) => ({
        attributes: entry.attributes,
        label: childrenOf(entry, 'ANNOTATION_VALUE')[0]?.text ?? '',
        line: lineAt(entry.start),
      })),
  }));
  const slots = slotTimes(root, file);
  const spans = new Map<Entry, Interval>();
  const speakers = new Map<EafTier, string | undefined>();
  for (const { tier, parent } of parentsFirst(tiers)) {
    speakers.set(tier, tier.attributes.PARTICIPANT || (parent && speakers.get(parent)));
    placeAligned(tier.entries, slots, spans);
    placeReferring(tier.entries, parent?.entries ?? [], spans);
  }
  return {
    media: linkedMedia(root, file),
    tiers: tiers.map((tier) => ({
      name: tier.attributes.TIER_ID ?? '',
      speaker: speakers.get(tier),
      annotations: tier.entries.map((entry) => {
        const span = spans.get(entry);
        if (!span)
          throw errorAt(file, entry.line, 'an annotation has no time: its time slot or its parent is missing.');
        return { start: roundTime(span.start), end: roundTime(span.end), label: entry.label, line: entry.line };
      }),
    })),
  };
}

export function linkedMedia(root: XmlElement, file: string): LinkedMedia[] {
  return childrenOf(childrenOf(root, 'HEADER')[0], 'MEDIA_DESCRIPTOR').map(({ attributes }) => ({
    // ELAN writes these addresses without percent-encoding; other tools encode them.
    paths: [attributes.RELATIVE_MEDIA_URL, attributes.MEDIA_URL]
      .flatMap((url) => (url ? [url, percentDecoded(url)] : []))
      .map((url) => url.replaceAll('\\', '/').replace(/^file:(\/\/|\/(?=\.))?/, ''))
      // On Windows, even looking for such a path would reach another machine.
      .filter((path) => !path.startsWith('//')),
    origin: milliseconds(attributes.TIME_ORIGIN ?? '0', file),
  }));
}

function milliseconds(value: string, file: string): Seconds {
  if (!/^\s*-?\d{1,15}(\.\d+)?\s*$/.test(value))
    throw errorAt(file, undefined, `${quoted(value)} is not a time in milliseconds.`);
  return Number(value) / 1000;
}

function slotTimes(root: XmlElement, file: string): Map<string | undefined, Seconds> {
  const slots = childrenOf(childrenOf(root, 'TIME_ORDER')[0], 'TIME_SLOT').map((slot) => slot.attributes);
  const aligned = slots.filter((slot) => slot.TIME_VALUE !== undefined);
  return new Map(aligned.map((slot) => [slot.TIME_SLOT_ID, milliseconds(slot.TIME_VALUE!, file)]));
}

/** Each tier after its parent. Tiers in a ring of parents are left out. */
function parentsFirst(tiers: readonly EafTier[]): { tier: EafTier; parent?: EafTier }[] {
  const byName = new Map(tiers.map((tier) => [tier.attributes.TIER_ID ?? '', tier]));
  const children = groupBy(tiers, ({ attributes }) =>
    attributes.PARENT_REF === undefined ? undefined : byName.get(attributes.PARENT_REF),
  );
  const ordered: { tier: EafTier; parent?: EafTier }[] = (children.get(undefined) ?? []).map((tier) => ({ tier }));
  for (const { tier: parent } of ordered) for (const tier of children.get(parent) ?? []) ordered.push({ tier, parent });
  return ordered;
}

/** Slots without a time divide the span between their aligned neighbours evenly, as ELAN shows them. */
function placeAligned(
  entries: readonly Entry[],
  slots: Map<string | undefined, Seconds>,
  spans: Map<Entry, Interval>,
): void {
  const aligned = entries.filter(({ attributes }) => attributes.TIME_SLOT_REF1 && attributes.TIME_SLOT_REF2);
  const following = new Map(aligned.map(({ attributes }) => [attributes.TIME_SLOT_REF1, attributes.TIME_SLOT_REF2]));
  for (const { attributes } of aligned) {
    const start = slots.get(attributes.TIME_SLOT_REF1);
    if (start === undefined) continue;
    const between: string[] = [];
    let slot = attributes.TIME_SLOT_REF2;
    while (slot !== undefined && !slots.has(slot)) {
      between.push(slot);
      const next = following.get(slot);
      following.delete(slot);
      slot = next;
    }
    const end = slots.get(slot);
    if (end === undefined) continue;
    for (const [index, id] of between.entries()) slots.set(id, share({ start, end }, index, between.length + 1).end);
  }
  for (const entry of aligned) {
    const [start, end] = [slots.get(entry.attributes.TIME_SLOT_REF1), slots.get(entry.attributes.TIME_SLOT_REF2)];
    if (start !== undefined && end !== undefined) spans.set(entry, { start, end });
  }
}

/** Annotations that refer to one parent divide its span evenly, in the order of their PREVIOUS_ANNOTATION links. */
function placeReferring(entries: readonly Entry[], parents: readonly Entry[], spans: Map<Entry, Interval>): void {
  const families = groupBy(entries, ({ attributes }) => attributes.ANNOTATION_REF);
  families.delete(undefined);
  for (const parent of parents) {
    const siblings = families.get(parent.attributes.ANNOTATION_ID);
    const whole = spans.get(parent);
    if (!siblings || !whole) continue;
    const after = groupBy(siblings, ({ attributes }) => attributes.PREVIOUS_ANNOTATION);
    const ordered = new Set(after.get(undefined));
    for (const entry of ordered) for (const next of after.get(entry.attributes.ANNOTATION_ID) ?? []) ordered.add(next);
    for (const [index, entry] of [...ordered].entries()) spans.set(entry, share(whole, index, ordered.size));
  }
}

function share({ start, end }: Interval, index: number, count: number): Interval {
  const step = (end - start) / count;
  return { start: start + index * step, end: start + (index + 1) * step };
}
