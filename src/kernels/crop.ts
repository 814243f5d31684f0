import type { Picture } from '../core/picture.js';
import type { GraphInput } from './graph/graph.js';
import type { Heap } from './heap.js';
import { loadKernel } from './loader.js';

interface CropExports {
  halve(source: number, stride: number, target: number, width: number, height: number): void;
  sample(
    plane: number,
    stride: number,
    width: number,
    height: number,
    target: number,
    side: number,
    x: number,
    y: number,
    dx: number,
    dy: number,
  ): void;
  toRgb(samples: number, side: number, target: number, rowBytes: number, black: number): void;
}

/** A rotated square: its centre and side in pixels, and its angle in radians. */
export interface Square {
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly angle: number;
}

/** A rectangle of one plane in the heap. Each of its pixels covers `scale` of the picture's, from (`left`, `top`). */
interface Patch {
  readonly address: number;
  readonly stride: number;
  readonly width: number;
  readonly height: number;
  readonly left: number;
  readonly top: number;
  readonly scale: number;
}

/** Room for the kernels' reads and writes past the end of a patch. */
const SLACK = 256;

/** Resamples squares of pictures into a graph's RGB input. Colour keeps half the resolution, as in the picture. */
export class Cropper {
  private readonly kernel: CropExports;
  private readonly samples: number;
  private scratch = { address: 0, bytes: 0 };

  /** `input` is square, with a side that is a multiple of eight. Its values run from `black` to 1. */
  constructor(
    private readonly heap: Heap,
    private readonly input: GraphInput,
    private readonly black: number,
  ) {
    this.kernel = loadKernel<CropExports>('crop', heap).exports;
    this.samples = heap.allocate(6 * input.width ** 2);
  }

  /** Fills the input with `square`. Where that leaves the picture, the picture's edge repeats. */
  crop(picture: Picture, square: Square): void {
    const side = this.input.width;
    this.resample(picture, 0, square, side, this.samples);
    this.resample(picture, 1, square, side / 2, this.samples + 4 * side * side);
    this.resample(picture, 2, square, side / 2, this.samples + 5 * side * side);
    this.kernel.toRgb(this.samples, side, this.input.address, this.input.rowBytes, this.black);
  }

  /** Blackens all of the input but the given number of columns and rows at its centre. */
  letterbox(columns: number, rows: number): void {
    const { address, rowBytes, width: side } = this.input;
    const left = Math.round((side - columns) / 2);
    const top = Math.round((side - rows) / 2);
    for (let y = 0; y < side; y++) {
      const row = this.heap.floats(address + y * rowBytes, 3 * side);
      if (y < top || y >= side - top) row.fill(this.black);
      else row.fill(this.black, 0, 3 * left).fill(this.black, 3 * (side - left));
    }
  }

  /** Writes `side` x `side` floats of one plane to `target`. */
  private resample(picture: Picture, plane: number, square: Square, side: number, target: number): void {
    const step = square.size / side;
    const dx = step * Math.cos(square.angle);
    const dy = step * Math.sin(square.angle);
    let patch = this.copyPatch(picture, plane, square, (side / 2) * (Math.abs(dx) + Math.abs(dy)) + 2 * step);
    // Bilinear sampling skips pixels, and so aliases, at steps of more than two.
    while (step > 2 * patch.scale && Math.min(patch.width, patch.height) > 1) patch = this.halve(patch);
    const { address, stride, width, height, left, top, scale } = patch;
    const x = (square.x - ((side - 1) / 2) * (dx - dy) - left) / scale - 0.5;
    const y = (square.y - ((side - 1) / 2) * (dx + dy) - top) / scale - 0.5;
    this.kernel.sample(address, stride, width, height, target, side, x, y, dx / scale, dy / scale);
  }

  /** Copies the part of a plane within `reach` of the square's centre. Whole rows go, as one copy is the quickest. */
  private copyPatch(picture: Picture, plane: number, { x, y }: Square, reach: number): Patch {
    const scale = plane === 0 ? 1 : 2;
    const stride = Math.ceil(picture.width / scale);
    const rows = Math.ceil(picture.height / scale);
    const start = plane === 0 ? 0 : picture.width * picture.height + (plane - 1) * stride * rows;
    const [left, right] = coveredPixels(x / scale, reach / scale, stride);
    const [top, bottom] = coveredPixels(y / scale, reach / scale, rows);
    const bytes = picture.planes.subarray(start + top * stride + left, start + (bottom - 1) * stride + right);
    const address = this.reserve(2 * (bottom - top + 1) * (stride + SLACK));
    this.heap.bytes(address, bytes.length).set(bytes);
    return { address, stride, width: right - left, height: bottom - top, left: left * scale, top: top * scale, scale };
  }

  /** The patch at half the resolution, placed after it. */
  private halve(patch: Patch): Patch {
    const address = patch.address + patch.stride * patch.height;
    const width = patch.width >> 1;
    const height = patch.height >> 1;
    this.kernel.halve(patch.address, patch.stride, address, width, height);
    return { ...patch, address, stride: width, width, height, scale: 2 * patch.scale };
  }

  private reserve(bytes: number): number {
    if (bytes > this.scratch.bytes) this.scratch = { address: this.heap.reserve(2 * bytes), bytes: 2 * bytes };
    return this.scratch.address;
  }
}

/**
 * The first pixel near `centre` and the one after the last: at least one of the `count`. The first is a multiple of
 * eight, so that halving pairs the same pixels while a face moves.
 */
function coveredPixels(centre: number, reach: number, count: number): [number, number] {
  const first = Math.min(Math.max(Math.floor(centre - reach) - 1, 0), count - 1) & ~7;
  return [first, Math.min(Math.max(Math.ceil(centre + reach) + 1, first + 1), count)];
}
