import { basename } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { IGNORE } from '../../core/events.js';
import { duration, type Interval, type Seconds, subtract, union } from '../../core/interval.js';
import type { Annotation, Tier } from '../annotations/tier.js';
import { listed, quoted } from '../faults.js';
import type { MediaFacts } from '../media-facts.js';
import { roundTime } from '../time.js';
import { type Draft, isEvent, type Stream } from './drafts.js';
import { stemOf } from './files.js';
import { type ClassLookup, matches, ruleFor, type TierRule } from './label-map.js';
import type { Source } from './source.js';

export interface Medium {
  readonly file: string;
  /** Its time at the annotations' time 0. */
  readonly origin: Seconds;
  readonly facts: MediaFacts;
}

/** The tiers that an annotation file has about one recording, with that recording's media. */
export interface Pairing {
  readonly file: string;
  readonly tiers: readonly Tier[];
  readonly extent?: Interval;
  readonly media: readonly Medium[];
}

/** Words of a tier's name that say what is on it, not whose it is. */
const TOPIC =
  /^(tier\d*|default|events?|labels?|annotations?|class(es)?|words?|text|tx|orth\w*|trans(cript\w*|lation)?|utt(erances?)?|phrases?|segments?|intervals?|voc(al\w*)?|non|(non)?verbal|nvv?|sounds?|noises?|social|signals?|paraling\w*|comments?|notes?|types?|silences?|unknown|unattributed)$/i;
/** On a tier that is named for a class, these texts only say that there is one. */
const MARK = /^\s*(x|1|\+|\*|y|yes|true)?\s*$/i;
/** Clocks that differ by less than half a video frame are one clock. */
const SAME_CLOCK: Seconds = 0.02;
/** Uncoded time shorter than this is a disagreement about the file's length. */
const SHORTEST_UNCODED: Seconds = 0.25;
/** Coding has stopped where `least` annotations are followed by a lull of `time`, `ratio` times any between them. */
const LULL = { least: 3, time: 30, ratio: 3 };

/** Ties each tier to its sound, speaker and face, moves it to the media's clock, and masks what nobody coded. */
export function pairingDrafts(source: Source, pairing: Pairing): { drafts: Draft[]; hasEvents: boolean } {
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
    const sound = { file: chosen.sound.file, video: chosen.video, channel, speaker: '' };
    const own = group.flatMap(({ tier, rule }) => tierDrafts(source, tier, rule, sound));
    for (const draft of own)
      drafts.push({ ...draft, source: pairing.file, annotations: shifted(draft.annotations, chosen.sound.origin) });
    const uncoded = uncodedSpans(source, pairing, coded, chosen.sound).map((span) => ({ ...span, label: 'not coded' }));
    drafts.push({ stream: sound, source: pairing.file, label: IGNORE, annotations: uncoded });
  }
  return { drafts, hasEvents: tiers.some(({ tier, rule }) => holdsEvents(source, tier, rule)) };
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

/** The sound from a sound file, where there is one, and the picture from a video on the same clock. */
function chooseMedia(
  { faults }: Source,
  { file, media }: Pairing,
  pattern = '*',
): { sound: Medium; video?: string } | undefined {
  const named = media.filter((medium) => matches(pattern, basename(medium.file)));
  if (named.length === 0) {
    faults.push({
      severity: 'error',
      file,
      message: `links to no media like ${quoted(pattern)}, which a tier rule asks for.`,
    });
    return undefined;
  }
  const warn = (message: string): number => faults.push({ severity: 'warning', file, message });
  const sounds = named.filter(({ facts }) => !facts.hasPicture);
  const pictures = media.filter(({ facts }) => facts.hasPicture);
  const picture = pictures.find((medium) => named.includes(medium)) ?? pictures[0];
  const sound = sounds[0] ?? named.find(({ facts }) => facts.channels > 0) ?? named[0]!;
  const others = named.filter(
    (medium) => ![sound, picture].some((used) => used && stemOf(used.file) === stemOf(medium.file)),
  );
  if (others.length > 0)
    warn(
      `not used: ${listed(others.map((medium) => basename(medium.file)))}. A tier rule's "media" ties a tier to a linked file.`,
    );
  if (!picture || sound.facts.hasPicture) return { sound };
  if (Math.abs(picture.origin - sound.origin) <= SAME_CLOCK) return { sound, video: picture.file };
  const [used, dropped] = picture.facts.channels > 0 && pattern === '*' ? [picture, sound] : [sound, picture];
  warn(`${basename(dropped.file)} is not used: its time origin differs from that of ${basename(used.file)}.`);
  return { sound: used };
}

/** The time, on the medium's clock, that the annotator did not code. */
function uncodedSpans(
  source: Source,
  pairing: Pairing,
  marked: readonly Interval[],
  { origin, facts }: Medium,
): Interval[] {
  if (source.coded === 'whole' || facts.duration === undefined) return [];
  const whole = { start: -origin, end: facts.duration - origin };
  const coded =
    marked.length > 0 ? marked : [codedSpan(source, pairing, pairing.extent ?? { start: 0, end: whole.end }, origin)];
  return subtract(whole, coded)
    .filter((span) => duration(span) >= SHORTEST_UNCODED)
    .map(({ start, end }) => ({ start: roundTime(start + origin), end: roundTime(end + origin) }));
}

/** Where no tier marks the coded time, the annotations of all tiers show it. */
function codedSpan({ coded, faults }: Source, { file, tiers }: Pairing, extent: Interval, origin: Seconds): Interval {
  const spans = tiers.flatMap((tier) => tier.annotations);
  const runs = union(spans);
  if (runs.length === 0) return extent;
  const annotated = { start: runs[0]!.start, end: runs.at(-1)!.end };
  if (coded === 'annotated') return annotated;
  const longestGap = subtract(annotated, runs).reduce((most, gap) => Math.max(most, duration(gap)), 0);
  const isLull = (time: Seconds): boolean =>
    spans.length >= LULL.least && time > Math.max(LULL.time, LULL.ratio * longestGap);
  const start = isLull(annotated.start - extent.start) ? annotated.start : extent.start;
  const end = isLull(extent.end - annotated.end) ? annotated.end : extent.end;
  if (start > extent.start || end < extent.end) {
    const span = `${(start + origin).toFixed(1)} to ${(end + origin).toFixed(1)} s`;
    faults.push({
      severity: 'warning',
      file,
      message: `only ${span} looks coded, so the rest is marked ignore. If all was coded, give --coded whole.`,
    });
  }
  return { start, end };
}
