import type { LabelledInterval } from '../../core/events.js';
import { byTime, type Interval, type Seconds } from '../../core/interval.js';

/** A span with its text as the annotator wrote it. A point has no length. */
export interface Annotation extends LabelledInterval {
  readonly line?: number;
}

/** What every annotation format is read into and written from. */
export interface Tier {
  /** Empty in formats without tiers. */
  readonly name: string;
  readonly speaker?: string;
  /** The recording's name, in a file that covers several. */
  readonly recording?: string;
  readonly annotations: readonly Annotation[];
}

export interface LinkedMedia {
  /** Where the file may be: a relative path, an absolute one, or both. */
  readonly paths: readonly string[];
  /** The media's time at the annotations' time 0. */
  readonly origin: Seconds;
}

export interface AnnotationFile {
  readonly tiers: readonly Tier[];
  readonly media?: readonly LinkedMedia[];
  /** The time that the file says it covers. */
  readonly extent?: Interval;
}

/**
 * Praat and ELAN allow no overlap in a tier, and ELAN no two tiers of one name. Overlapping annotations move to further
 * tiers, named "name (2)" and so on, which avoid the names in `taken`.
 */
export function withoutOverlaps(tiers: readonly Tier[], taken: readonly string[] = []): Tier[] {
  const names = new Set(taken);
  return tiers.flatMap((tier) => {
    const layers: Annotation[][] = [[]];
    for (const annotation of tier.annotations.toSorted(byTime)) {
      const layer = layers.find((placed) => placed.length === 0 || placed.at(-1)!.end <= annotation.start);
      if (layer) layer.push(annotation);
      else layers.push([annotation]);
    }
    return layers.map((annotations) => {
      let name = tier.name;
      for (let copy = 2; names.has(name); copy++) name = `${tier.name} (${copy})`;
      names.add(name);
      return { ...tier, name, annotations };
    });
  });
}

/** All annotations by time, for formats without tiers. */
export function flattened(tiers: readonly Tier[]): (Annotation & { speaker?: string })[] {
  return tiers.flatMap(({ speaker, annotations }) => annotations.map((item) => ({ ...item, speaker }))).sort(byTime);
}

/** "Anna: laughter", for formats with no place for a speaker. */
export function withSpeakerPrefix({ label, speaker }: { label: string; speaker?: string }): string {
  return speaker ? `${speaker}: ${label}` : label;
}
