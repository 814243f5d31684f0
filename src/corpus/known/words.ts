import { groupBy } from '../../core/collections.js';
import { GARBAGE } from '../../core/events.js';
import { duration, type Seconds } from '../../core/interval.js';
import type { Annotation } from '../annotations/tier.js';
import { isEvent } from '../import/drafts.js';
import type { ClassLookup } from '../import/label-map.js';

const ASSENT = /^(yeah|yep|yes|okay|'kay|right|mm|hmm|sure|alright)$/i;
/** A word stands alone when its speaker is silent for this long on both sides. */
const PAUSE: Seconds = 0.5;
/** Words shorter than this are no use as garbage segments. */
const SHORTEST_WORD: Seconds = 0.12;

/** "Yeah" is consent where it stands alone, and a word where it opens a sentence. The first becomes "alone:yeah". */
export function markLoneWords(words: readonly Annotation[]): Annotation[] {
  return words.map((word, index) => {
    const before = word.start - (words[index - 1]?.end ?? -Infinity);
    const after = (words[index + 1]?.start ?? Infinity) - word.end;
    return ASSENT.test(word.label) && Math.min(before, after) >= PAUSE
      ? { ...word, label: `alone:${word.label}` }
      : word;
  });
}

/**
 * Keeps evenly spaced garbage words, as many as the most frequent event. A whole transcript would swamp the classes of
 * isolated classification, and continuous detection takes unlabelled time for garbage anyway.
 */
export function withFewerWords(annotations: readonly Annotation[], classOf: ClassLookup): Annotation[] {
  const classes = groupBy(annotations, ({ label }) => classOf(label));
  const wanted = Math.max(1, ...[...classes].map(([label, { length }]) => (isEvent(label) ? length : 0)));
  const words = (classes.get(GARBAGE) ?? []).filter((word) => duration(word) >= SHORTEST_WORD);
  const step = Math.ceil(words.length / wanted);
  classes.set(
    GARBAGE,
    words.filter((_, index) => index % step === 0),
  );
  return [...classes.values()].flat();
}
