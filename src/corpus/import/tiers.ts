import { basename } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { IGNORE } from '../../core/events.js';
import type { Seconds } from '../../core/interval.js';
import { counted } from '../../core/wording.js';
import type { Annotation, Tier } from '../annotations/tier.js';
import { overruns } from '../media-facts.js';
import { roundTime } from '../time.js';
import { uncodedSpans } from './coded.js';
import { type Draft, isEvent, type Stream } from './drafts.js';
import { stemOf } from './files.js';
import { type ClassLookup, ruleFor, type TierRule } from './label-map.js';
import { chooseMedia, type Medium, type Pairing } from './pairing.js';
import type { Source } from './source.js';

/** Words of a tier's name that say what is on it, not whose it is. */
const TOPIC =
  /^(tier\d*|default|events?|labels?|annotations?|class(es)?|words?|text|tx|orth\w*|trans(cript\w*|lation)?|utt(erances?)?|phrases?|segments?|intervals?|voc(al\w*)?|non|(non)?verbal|nvv?|sounds?|noises?|social|signals?|paraling\w*|comments?|notes?|types?|silences?|unknown|unattributed)$/i;
/** On a tier that is named for a class, these texts only say that there is one. */
const MARK = /^\s*(x|1|\+|\*|y|yes|true)?\s*$/i;

/** Ties each tier to its sound, speaker and face, moves it to the media's clock, and masks what nobody coded. */
export function pairingDrafts(source: Source, pairing: Pairing): Draft[] {
  const ruled = pairing.tiers.map((tier) => ({ tier, rule: ruleFor(source.map, tier.name) }));
  const read = ruled.filter(({ rule }) => !rule.skip && !rule.coded);
  // Once tiers are tied to channels or files, a tier without events is not about their mix.
  const isTied = ({ rule }: { rule: TierRule }): boolean => rule.channel !== undefined || rule.media !== undefined;
  const kept = read.some(isTied)
    ? read.filter((item) => isTied(item) || holdsEvents(source, item.tier, item.rule))
    : read;
  const tiers = kept.length > 0 ? kept : [{ tier: { name: '', annotations: [] }, rule: {} }];

  const coded = ruled.filter(({ rule }) => rule.coded).flatMap(({ tier }) => tier.annotations);
  const drafts: Draft[] = [];
  for (const group of groupBy(tiers, ({ rule }) => JSON.stringify([rule.media, rule.channel])).values()) {
    const { channel, media } = group[0]!.rule;
    const chosen = chooseMedia(source, pairing, media);
    if (!chosen) continue;
    noteOverrun(
      source,
      pairing.file,
      group.map(({ tier }) => tier),
      chosen.sound,
    );
    const sound = { file: chosen.sound.file, video: chosen.video, channel, speaker: '' };
    const own = group.flatMap(({ tier, rule }) => tierDrafts(source, tier, rule, sound));
    for (const draft of own)
      drafts.push({ ...draft, source: pairing.file, annotations: shifted(draft.annotations, chosen.sound.origin) });
    const uncoded = uncodedSpans(source, pairing, coded, chosen.sound).map((span) => ({ ...span, label: 'not coded' }));
    drafts.push({ stream: sound, source: pairing.file, label: IGNORE, annotations: uncoded });
  }
  return drafts;
}

export function hasEvents(source: Source, { tiers }: Pairing): boolean {
  return tiers.some((tier) => {
    const rule = ruleFor(source.map, tier.name);
    return !rule.skip && !rule.coded && holdsEvents(source, tier, rule);
  });
}

/** Annotations past the end are the first sign of a wrong pairing or time origin. */
function noteOverrun({ faults }: Source, file: string, tiers: readonly Tier[], sound: Medium): void {
  const length = sound.facts.duration ?? Number.POSITIVE_INFINITY;
  const late = shifted(
    tiers.flatMap((tier) => tier.annotations),
    sound.origin,
  ).filter((span) => overruns(span, length));
  const message = `has ${counted(late.length, 'annotation')} past the end of ${basename(sound.file)}, which lasts ${length.toFixed(2)} s.`;
  if (late[0]) faults.push({ severity: 'warning', file, line: late[0].line, message });
}

function holdsEvents(source: Source, tier: Tier, rule: TierRule): boolean {
  return tierDrafts(source, tier, rule, { file: '', speaker: '' }).some(({ label, annotations }) =>
    annotations.some((annotation) => isEvent(label ?? source.classOf(annotation.label))),
  );
}

/** A tier's annotations, apart by speaker and by whether the tier gives their class. */
function tierDrafts({ classOf }: Source, tier: Tier, rule: TierRule, sound: Stream): Omit<Draft, 'source'>[] {
  const { owner, topic } = readTierName(tier.name, classOf);
  const stated =
    rule.speaker?.replace(/\{(file|tier)\}/g, (_, key) => (key === 'file' ? stemOf(sound.file) : owner || tier.name)) ??
    tier.speaker;
  const items = tier.annotations.flatMap((annotation) => {
    const label = rule.label ?? (MARK.test(annotation.label) ? topic : undefined);
    if (label === undefined && annotation.label.trim() === '') return [];
    const [, prefix, text = ''] = tier.name === '' && !label ? (/^(.+): (.+)$/s.exec(annotation.label) ?? []) : [];
    if (prefix && classOf(annotation.label) === undefined && classOf(text) !== undefined)
      return { speaker: rule.speaker ? stated! : prefix, label, annotation: { ...annotation, label: text } };
    // A tier's name is a speaker's only on the evidence of events: "gestures" is nobody.
    const speaker = stated ?? ((label ?? classOf(annotation.label)) ? owner : '');
    return { speaker, label, annotation };
  });
  const stream = (speaker: string): Stream => ({
    ...sound,
    speaker,
    participant: rule.face,
    gender: rule.gender,
    language: rule.language,
  });
  const groups = [...groupBy(items, ({ speaker, label }) => JSON.stringify([speaker, label])).values()];
  if (groups.length === 0) return [{ stream: stream(stated ?? ''), annotations: [] }];
  return groups.map((group) => ({
    stream: stream(group[0]!.speaker),
    label: group[0]!.label,
    annotations: group.map(({ annotation }) => annotation),
  }));
}

/** "laughter@Anna", "Anna - events" and "Anna (2)" are Anna's tiers, and the first is about laughter. */
function readTierName(name: string, classOf: ClassLookup): { owner: string; topic?: string } {
  const pieces = name.replace(/ \(\d+\)$/, '').split(/([\s_@:/-]+)/);
  const words = pieces.map((word, index) => ({ word, index })).filter(({ word, index }) => word && index % 2 === 0);
  const topic = [name, ...words.map(({ word }) => word)].map(classOf).find(isEvent);
  const own = classOf(name) ? [] : words.filter(({ word }) => !TOPIC.test(word) && !classOf(word));
  return { owner: own.length > 0 ? pieces.slice(own[0]!.index, own.at(-1)!.index + 1).join('') : '', topic };
}

function shifted(annotations: readonly Annotation[], origin: Seconds): Annotation[] {
  return annotations.map((item) => ({
    ...item,
    start: roundTime(item.start + origin),
    end: roundTime(item.end + origin),
  }));
}
