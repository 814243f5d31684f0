import { indices } from '../core/collections.js';
import { PICTURE_RATE } from '../core/frames.js';
import type { Picture } from '../core/picture.js';
import type { FaceRegion, Rectangle } from './region.js';

/** Windows are no smaller than this, since a face that only a smaller one would find has too few pixels to measure. */
const SMALLEST_WINDOW = 320;
/** Tiles along the picture's longer side. They overlap by a quarter, so that a face lies whole in one of them. */
const TILES = 4;
/** The picture is watched for change at this many spots along its longer side. */
const SPOTS = 96;
/** Grey levels by which a spot must differ to count as changed; sensor noise and compression stay below. */
const CHANGE = 16;
/** Fewer changed spots than this cannot be a face that appeared. */
const FACE_SPOTS = 5;
/** Frames of history against which a change counts as sudden. */
const RECENT = 8;

/** Frames between searches beside one face, once nobody has come or gone for a while. At first it is a second. */
const SETTLED_INTERVAL = 3 * PICTURE_RATE;

/** The whole picture, then overlapping tiles in which the small faces of a gallery are large enough to detect. */
function searchWindows(width: number, height: number): Rectangle[] {
  const whole = { x: 0, y: 0, width, height };
  const longer = Math.max(width, height);
  if (longer < 1.5 * SMALLEST_WINDOW) return [whole];
  const side = Math.max(SMALLEST_WINDOW, Math.ceil(longer / (0.75 * TILES + 0.25)));
  const starts = (length: number): number[] => {
    const steps = Math.max(0, Math.ceil((length - side) / (0.75 * side) - 0.05));
    return indices(steps + 1).map((step) => (steps === 0 ? 0 : Math.round((step * (length - side)) / steps)));
  };
  const tile = { width: Math.min(side, width), height: Math.min(side, height) };
  return [whole, ...starts(height).flatMap((y) => starts(width).map((x) => ({ x, y, ...tile })))];
}

interface Watch {
  readonly window: Rectangle;
  /** Changed spots in each of the last frames. */
  readonly recent: number[];
  /** Changed spots in all frames since the window was last searched. */
  pending: number;
  searched: number;
}

/**
 * Decides where the detector looks for new faces, since one run costs as much as tracking three faces. A window is
 * searched at once when it changes suddenly, as at a cut or when a camera comes on; in turn with the others when
 * it changes gradually; and never while nothing changes but the faces already tracked.
 */
export class FaceSearch {
  readonly whole: Rectangle;
  /** Reaches past the picture's edges, since the detector misses a face that fills its window. */
  readonly closeUp: Rectangle;
  private readonly step: number;
  private readonly columns: number;
  private readonly rows: number;
  private readonly watches: Watch[];
  /** Each spot's grey level when it last changed, so that slow drift adds up to a change too. */
  private readonly levels: Uint8Array;
  private readonly changed: Uint8Array;
  private lastTurn: number | undefined;
  private faces = { count: 0, since: 0 };

  constructor(width: number, height: number) {
    this.step = Math.max(1, Math.round(Math.max(width, height) / SPOTS));
    this.columns = Math.floor(width / this.step);
    this.rows = Math.floor(height / this.step);
    this.levels = new Uint8Array(this.columns * this.rows);
    this.changed = new Uint8Array(this.levels.length);
    this.watches = searchWindows(width, height).map((window) => ({ window, recent: [], pending: 0, searched: 0 }));
    this.whole = this.watches[0]!.window;
    this.closeUp = windowAround({ x: width / 2, y: height / 2, size: Math.max(width, height), angle: 0 }, 2);
  }

  /** The windows to search in this picture, given the faces that are tracked in it. Call it for every picture. */
  plan(picture: Picture, tracked: readonly FaceRegion[]): Rectangle[] {
    this.findChanges(picture, tracked);
    const first = this.lastTurn === undefined;
    this.lastTurn ??= picture.frame;
    const due = first ? this.watches : this.watches.filter((watch) => this.changedSuddenly(watch));
    if (tracked.length !== this.faces.count) this.faces = { count: tracked.length, since: picture.frame };
    if (due.length === 0 && picture.frame - this.lastTurn >= this.interval(picture.frame)) {
      due.push(...this.mostOverdue(picture.frame));
      if (due.length > 0) this.lastTurn = picture.frame;
    }
    for (const watch of due) Object.assign(watch, { pending: 0, searched: picture.frame });
    return due.map(({ window }) => window);
  }

  /** Whether anything but a tracked face changed in a window of the picture last planned. */
  changedWithin(window: Rectangle): boolean {
    let changed = false;
    this.eachRow(window, (from, to) => {
      changed ||= this.changed.subarray(from, to).includes(1);
    });
    return changed;
  }

  /** Frames between turns. They keep the detector's share of the time the same for any number of faces. */
  private interval(frame: number): number {
    const { count, since } = this.faces;
    const settled = Math.min(SETTLED_INTERVAL, PICTURE_RATE + (frame - since) / 8);
    return count === 0 ? settled / 6 : settled / count;
  }

  private findChanges({ planes, width }: Picture, tracked: readonly FaceRegion[]): void {
    const { step, columns, rows, levels, changed } = this;
    changed.fill(0);
    for (let row = 0, spot = 0; row < rows; row++) {
      let at = (row * step + (step >> 1)) * width + (step >> 1);
      for (let column = 0; column < columns; column++, spot++, at += step) {
        if (Math.abs(planes[at]! - levels[spot]!) <= CHANGE) continue;
        changed[spot] = 1;
        levels[spot] = planes[at]!;
      }
    }
    for (const region of tracked) this.eachRow(windowAround(region, 1), (from, to) => changed.fill(0, from, to));
  }

  private changedSuddenly(watch: Watch): boolean {
    let count = 0;
    const { changed } = this;
    this.eachRow(watch.window, (from, to) => {
      for (let spot = from; spot < to; spot++) count += changed[spot]!;
    });
    // The second largest, so that one sudden change does not hide the next.
    const usual = count < FACE_SPOTS ? 0 : (watch.recent.toSorted((a, b) => b - a)[1] ?? count);
    watch.pending += count;
    if (watch.recent.push(count) > RECENT) watch.recent.shift();
    return count >= 2 * FACE_SPOTS + 3 * usual;
  }

  private mostOverdue(frame: number): Watch[] {
    const urgency = ({ pending, searched, window }: Watch): number =>
      (frame - searched) * Math.sqrt(pending / (window.width * window.height));
    return this.watches
      .filter(({ pending }) => pending >= FACE_SPOTS)
      .sort((a, b) => urgency(b) - urgency(a))
      .slice(0, 1);
  }

  /** Visits the spots inside a window, as one range of spot numbers a row. */
  private eachRow({ x, y, width, height }: Rectangle, visit: (from: number, to: number) => void): void {
    const spotAt = (pixel: number, limit: number): number =>
      Math.max(0, Math.min(limit, Math.round(pixel / this.step)));
    const { columns, rows } = this;
    const [left, right, bottom] = [spotAt(x, columns), spotAt(x + width, columns), spotAt(y + height, rows)];
    for (let row = spotAt(y, rows); row < bottom; row++) visit(row * columns + left, row * columns + right);
  }
}

/** The upright square around a region, `factor` times its size. */
export function windowAround({ x, y, size }: FaceRegion, factor: number): Rectangle {
  const side = size * factor;
  return { x: x - side / 2, y: y - side / 2, width: side, height: side };
}
