import { PICTURE_RATE } from '../core/frames.js';
import type { Picture } from '../core/picture.js';
import type { FaceDetector } from './detector.js';
import { type Look, lookDistance, lookOf, SAME_LOOK } from './look.js';
import type { FaceMesh } from './mesh.js';
import { keepPoints } from './points.js';
import { headPose, type Pose } from './pose.js';
import { type FaceRegion, type Rectangle, regionAround, regionShift } from './region.js';
import { FaceSearch, windowAround } from './search.js';

export interface FaceNetworks {
  readonly detector: Pick<FaceDetector, 'detect'>;
  readonly mesh: Pick<FaceMesh, 'locate'>;
}

/** One face in one picture. */
export interface Sighting {
  /** The same in consecutive pictures for as long as the face is followed without a loss or a cut. */
  readonly run: number;
  /** A row of `POINT_COLUMNS`. */
  readonly points: Float32Array;
  readonly pose: Pose;
  readonly region: FaceRegion;
  readonly look: Look;
}

/** What the tracker saw in one picture. */
export interface Seen {
  readonly frame: number;
  readonly sightings: readonly Sighting[];
  /** The runs that ended here although the picture went on without a cut: the head turned away, or was covered. */
  readonly faded: readonly number[];
}

interface Followed extends Sighting {
  readonly checksum: number;
}

interface Lost {
  readonly region: FaceRegion;
  readonly since: number;
  readonly until: number;
  /** The first frame at which to look for it again. */
  retry: number;
}

/** The mesh's confidence below which its points are not on a face. */
const PRESENCE = 0.5;
/** A crop that was off by more than this share of its size is taken again: the mesh is accurate only when centred. */
const OFF_CENTRE = 0.08;
/** A crop that was tilted against the face by more radians than this gives points that are pulled towards upright. */
const OFF_LEVEL = 0.15;
/** Each pass takes out about a third of a radian, so this many level a face that lies on its side. */
const MOST_PASSES = 6;
/** How long the place of a face that faded is searched apart from the rest of the picture. */
const LOST_FRAMES = 10 * PICTURE_RATE;

function sameFace(a: FaceRegion, b: FaceRegion): boolean {
  return Math.hypot(a.x - b.x, a.y - b.y) < 0.25 * Math.max(a.size, b.size);
}

/** A hash of a fine grid of the pixels around a face. */
function checksumOf({ planes, width, height }: Picture, { x, y, size }: FaceRegion): number {
  const step = Math.ceil(size / 64);
  const reach = 0.4 * size;
  const [left, right] = [Math.max(0, Math.round(x - reach)), Math.min(width, Math.round(x + reach))];
  let hash = 0;
  for (let row = Math.max(0, Math.round(y - reach)); row < Math.min(height, y + reach); row += step) {
    for (let at = row * width + left; at < row * width + right; at += step)
      hash = Math.imul(hash ^ planes[at]!, 16777619);
  }
  return hash;
}

/**
 * Follows every face through the pictures of one recording. Each picture is cropped around the points of the one
 * before, so the detector runs only to find new faces. Points are never smoothed over time, which would lag the lips.
 */
export class FaceTracker {
  private followed: Followed[] = [];
  private lost: Lost[] = [];
  private search: FaceSearch | undefined;
  private runs = 0;

  constructor(private readonly networks: FaceNetworks) {}

  /** Takes the picture that follows the last one. */
  push(picture: Picture): Seen {
    const before = this.followed;
    const faded: number[] = [];
    this.followed = [];
    for (const face of before) {
      const next = this.follow(picture, face);
      if (next && !this.isFollowed(next.region)) this.followed.push(next);
      if (next) continue;
      const cut = lookDistance(face.look, lookOf(picture, face.pose)) >= SAME_LOOK;
      if (!cut) faded.push(face.run);
      const { frame } = picture;
      this.lost.push({ region: face.region, since: frame, until: frame + (cut ? 1 : LOST_FRAMES), retry: frame });
    }
    this.search ??= new FaceSearch(picture.width, picture.height);
    const regions = this.followed.map(({ region }) => region);
    const windows = this.search.plan(picture, regions);
    for (const window of windows) this.detect(picture, window);
    if (this.followed.length === 0 && windows.includes(this.search.whole)) this.detect(picture, this.search.closeUp);
    this.retryLost(picture, this.search);
    return { frame: picture.frame, sightings: this.followed, faded };
  }

  private isFollowed(region: FaceRegion): boolean {
    return this.followed.some((face) => sameFace(face.region, region));
  }

  private follow(picture: Picture, face: Followed): Followed | undefined {
    // Calls repeat pictures when their rate drops, and a portrait never changes.
    if (checksumOf(picture, face.region) === face.checksum) return face;
    const next = this.measure(picture, face.region, face.run, 1);
    return next && lookDistance(face.look, next.look) < SAME_LOOK ? next : undefined;
  }

  private detect(picture: Picture, window: Rectangle): void {
    for (const { region } of this.networks.detector.detect(picture, window)) {
      if (this.isFollowed(region)) continue;
      const face = this.measure(picture, region, this.runs, 2);
      if (!face || this.isFollowed(face.region)) continue;
      this.followed.push(face);
      this.runs++;
    }
  }

  /** Searches closely where faces were lost: in every picture at first, then ever more rarely. */
  private retryLost(picture: Picture, search: FaceSearch): void {
    const { frame } = picture;
    this.lost = this.lost.filter(({ region, until }) => frame < until && !this.isFollowed(region));
    for (const lost of this.lost) {
      if (frame < lost.retry || (frame > lost.since && !search.changedWithin(windowAround(lost.region, 1)))) continue;
      this.detect(picture, windowAround(lost.region, 2.5));
      lost.retry = frame + 1 + Math.floor((frame - lost.since) / 10);
    }
  }

  /** Runs the mesh at least `passes` times, each on a crop around the points of the last. */
  private measure(picture: Picture, start: FaceRegion, run: number, passes: number): Followed | undefined {
    let crop = start;
    for (let pass = 1; ; pass++) {
      const { points: mesh, presence } = this.networks.mesh.locate(picture, crop);
      if (!(presence >= PRESENCE)) return undefined;
      const region = regionAround(mesh);
      const centred = pass > passes || (pass === passes && regionShift(crop, region) < OFF_CENTRE);
      const level = Math.cos(region.angle - crop.angle) > Math.cos(OFF_LEVEL);
      if (centred && (level || pass === MOST_PASSES)) {
        const points = keepPoints(mesh);
        const pose = headPose(points);
        return { run, points, pose, region, look: lookOf(picture, pose), checksum: checksumOf(picture, region) };
      }
      crop = region;
    }
  }
}
