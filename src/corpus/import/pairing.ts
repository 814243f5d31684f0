import { basename } from 'node:path';
import type { Interval, Seconds } from '../../core/interval.js';
import { listed, quoted } from '../../core/wording.js';
import type { Tier } from '../annotations/tier.js';
import type { MediaFacts } from '../media-facts.js';
import { stemOf } from './files.js';
import { matches } from './label-map.js';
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

/** Clocks that differ by less than half a video frame are one clock. */
const SAME_CLOCK: Seconds = 0.02;

/** The sound from a sound file, where there is one, and the picture from a video on the same clock. */
export function chooseMedia(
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
