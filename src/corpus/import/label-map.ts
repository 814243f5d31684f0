import * as z from 'zod';
import { messageOf } from '../../core/errors.js';
import { parseOptions } from '../../core/options.js';
import { packagePath } from '../../core/package.js';
import { errorAt } from '../faults.js';
import { readText } from '../text-file.js';

export const tierRuleSchema = z.strictObject({
  speaker: z.string().optional().describe('Who the tier is about; {file} and {tier} stand for those names'),
  channel: z.int().min(0).optional().describe("The tier's channel, from 0"),
  face: z.string().optional().describe("The participant id of the tier's face"),
  media: z.string().optional().describe('A pattern for the names of the linked files that the tier is about'),
  gender: z.string().optional(),
  language: z.string().optional(),
  label: z.string().optional().describe('The class of every annotation on the tier, whatever its text'),
  coded: z.boolean().optional().describe("The tier's annotations mark the time that was coded"),
  skip: z.boolean().optional().describe('The tier is not read'),
});
/** Ties a tier to a speaker, channel, face, linked file or class, or says that it is skipped or marks coded time. */
export type TierRule = z.output<typeof tierRuleSchema>;

const labelMapSchema = z.strictObject({
  version: z.literal(1).default(1),
  labels: z.record(z.string(), z.string()).optional(),
  tiers: z.record(z.string(), tierRuleSchema).optional(),
});

/** Annotators' texts to classes ("" leaves a text out), and tier names to rules. In the keys, `*` stands for any text. */
export type LabelMap = Required<z.output<typeof labelMapSchema>>;

/** The map that ships for a known corpus, or else the general one. */
export function shippedMap(corpus = ''): LabelMap {
  return readMap(packagePath('corpora', corpus, 'labels.json'), { version: 1, labels: {}, tiers: {} });
}

/** Reads a map. Where it has no `labels` or no `tiers`, those of `base` stay. */
export function readMap(path: string, base: LabelMap): LabelMap {
  const text = readText(path);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw errorAt(
      path,
      undefined,
      `is not JSON (${messageOf(error).replace(/\s+/g, ' ')}). Start from \`corpus import --print-map\`.`,
    );
  }
  return { ...base, ...parseOptions(labelMapSchema, json, path) };
}

/** A map with further entries. A rule for a tier pattern that the map has already adds to that rule. */
export function extendedMap(map: LabelMap, { labels, tiers }: Omit<LabelMap, 'version'>): LabelMap {
  const rules = Object.entries(tiers).map(([name, rule]) => [name, { ...map.tiers[name], ...rule }]);
  return { ...map, labels: { ...map.labels, ...labels }, tiers: { ...map.tiers, ...Object.fromEntries(rules) } };
}

/** Letter case, outer spaces, and the choice between space, hyphen and underscore make no difference. */
function folded(text: string): string {
  return text
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ');
}

/** Without the brackets and punctuation around it: "((laughs))" and "Uh," give "laughs" and "uh". */
function bare(text: string): string {
  return /[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?/su.exec(text)?.[0] ?? '';
}

export function matches(pattern: string, text: string): boolean {
  const [first, ...parts] = folded(pattern).split('*');
  const subject = folded(text);
  const last = parts.pop();
  if (last === undefined) return subject === first;
  let place = first!.length;
  for (const part of parts) {
    const found = subject.indexOf(part, place);
    if (found < 0) return false;
    place = found + part.length;
  }
  return subject.startsWith(first!) && subject.endsWith(last) && place <= subject.length - last.length;
}

/** The entries from the most general pattern to the most specific. Of equals, the later comes last and so wins. */
function bySpecificity<Value>(entries: Readonly<Record<string, Value>>): [string, Value][] {
  const rank = (pattern: string): number => (pattern.includes('*') ? pattern.replaceAll('*', '').length : 1e9);
  return Object.entries(entries).sort(([a], [b]) => rank(a) - rank(b));
}

/** The class of a text: empty where the map leaves it out, and undefined where the map does not know it. */
export type ClassLookup = (text: string) => string | undefined;

/** Looks a text up as written, then without its brackets and punctuation, then by pattern. */
export function classLookup({ labels }: LabelMap): ClassLookup {
  const exact = new Map(Object.entries(labels).map(([text, label]) => [folded(text), label]));
  const patterns = bySpecificity(labels).filter(([pattern]) => pattern.includes('*'));
  const known = new Map<string, string | undefined>();
  return (text) => {
    if (!known.has(text)) {
      const forms = [text, bare(text)];
      const label = exact.get(folded(text)) ?? exact.get(folded(bare(text)));
      known.set(text, label ?? patterns.findLast(([pattern]) => forms.some((form) => matches(pattern, form)))?.[1]);
    }
    return known.get(text);
  };
}

/** All rules that match a tier's name, the more specific overriding the more general. */
export function ruleFor({ tiers }: LabelMap, name: string): TierRule {
  const rules = bySpecificity(tiers).filter(([pattern]) => matches(pattern, name));
  return Object.assign({}, ...rules.map(([, rule]) => rule));
}
