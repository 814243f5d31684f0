import type { FrameRange } from '../core/frames.js';
import { Liveliness } from './liveliness.js';
import { type Look, lookDistance } from './look.js';
import type { FaceRegion } from './region.js';
import type { Seen, Sighting } from './tracker.js';

/** What is remembered of one unbroken run of sightings, to tell later whose face it was. Its size is bounded. */
export interface Run extends FrameRange {
  readonly id: number;
  /** Where the face was first, last and on average. */
  readonly entry: FaceRegion;
  readonly exit: FaceRegion;
  readonly place: FaceRegion;
  readonly looks: readonly Look[];
  /** The sighting that faces the camera most, and the cosine of its angle to it. */
  readonly bestView: FaceRegion & { readonly frame: number; readonly facing: number };
  /** In how many of its frames the face was changing as a living one does. */
  readonly lively: number;
  /** Set when it ended by a head turn or a hand, not by a cut. */
  readonly faded?: true;
}

const LOOK_INTERVAL = 5;
const MOST_LOOKS = 12;
/** A look this near to a kept one adds nothing. */
const ALIKE = 0.2;

export function nearestLook(looks: readonly Look[], look: Look): number {
  return Math.min(...looks.map((kept) => lookDistance(kept, look)));
}

/** Adds a look unless it is known already. When there are too many, every other one of the older half goes. */
export function withLook(looks: readonly Look[], look: Look): readonly Look[] {
  if (nearestLook(looks, look) < ALIKE) return looks;
  const kept = looks.length < MOST_LOOKS ? looks : looks.filter((_, i) => i % 2 === 0 || i >= MOST_LOOKS / 2);
  return [...kept, look];
}

/** A weighted mean of two places. */
export function blend(a: FaceRegion, b: FaceRegion, shareOfB: number): FaceRegion {
  const mix = (key: keyof FaceRegion): number => a[key] + shareOfB * (b[key] - a[key]);
  return { x: mix('x'), y: mix('y'), size: mix('size'), angle: 0 };
}

function extend(run: Run | undefined, frame: number, sighting: Sighting, lively: number): Run {
  const { region, look } = sighting;
  const facing = sighting.pose.axes[2][2];
  return {
    id: sighting.run,
    from: run?.from ?? frame,
    to: frame + 1,
    entry: run?.entry ?? region,
    exit: region,
    place: run ? blend(run.place, region, 1 / (frame + 1 - run.from)) : region,
    looks: run && (frame - run.from) % LOOK_INTERVAL !== 0 ? run.looks : withLook(run?.looks ?? [], look),
    bestView: run && run.bestView.facing >= facing ? run.bestView : { ...region, frame, facing },
    lively: (run?.lively ?? 0) + lively,
  };
}

/** Sums up the tracker's sightings, run by run. */
export class RunLog {
  private readonly all: Run[] = [];
  private watched = new Map<number, Liveliness>();

  /** In order of their start. */
  get runs(): readonly Run[] {
    return this.all;
  }

  push({ frame, sightings, faded }: Seen): void {
    for (const run of faded) this.all[run] = { ...this.all[run]!, faded: true };
    this.watched = new Map(sightings.map(({ run }) => [run, this.watched.get(run) ?? new Liveliness()]));
    for (const sighting of sightings) {
      const lively = this.watched.get(sighting.run)!.push(sighting.look, sighting.pose.scale);
      this.all[sighting.run] = extend(this.all[sighting.run], frame, sighting, lively);
    }
  }
}
