// A section's points, and each kind of its patches, are one cache entry: rows of equal length, a row a face a frame.
// The rows of one run lie together in chunks, so that reading one person of a gallery skips the others.
import type { FrameRange } from '../../core/frames.js';
import { POINT_COLUMNS } from '../../video/points.js';
import type { EntryWriter } from '../cache/cache.js';
import type { Entry } from '../cache/entry.js';

export interface Chunk extends FrameRange {
  readonly run: number;
  /** In bytes. */
  readonly offset: number;
}

export interface Chunked {
  readonly chunks: readonly Chunk[];
}

const CHUNK_ROWS = 125;

/** Gathers the rows of each run and writes them a chunk at a time. */
export class RowWriter {
  private readonly chunks: Chunk[] = [];
  private readonly waiting = new Map<number, { from: number; rows: Uint8Array[] }>();
  private offset = 0;

  constructor(private readonly entry: EntryWriter) {}

  /** The rows of the next frame, by run. */
  add(frame: number, rows: ReadonlyMap<number, Uint8Array>): void {
    for (const [run, held] of this.waiting) if (!rows.has(run) || held.rows.length === CHUNK_ROWS) this.flush(run);
    for (const [run, row] of rows) {
      if (!this.waiting.has(run)) this.waiting.set(run, { from: frame, rows: [] });
      this.waiting.get(run)!.rows.push(row);
    }
  }

  commit(meta: object = {}): void {
    for (const run of this.waiting.keys()) this.flush(run);
    this.entry.commit({ ...meta, chunks: this.chunks });
  }

  discard(): void {
    this.entry.discard();
  }

  private flush(run: number): void {
    const { from, rows } = this.waiting.get(run)!;
    const bytes = Buffer.concat(rows);
    this.entry.append(bytes);
    this.chunks.push({ run, from, to: from + rows.length, offset: this.offset });
    this.offset += bytes.length;
    this.waiting.delete(run);
  }
}

/** The stored rows of one run that lie in a range, each with its frame. */
export function* readRows(
  entry: Entry<Chunked>,
  run: number,
  range: FrameRange,
  rowBytes: number,
): Generator<[frame: number, row: Uint8Array]> {
  for (const chunk of entry.meta.chunks) {
    const from = Math.max(range.from, chunk.from);
    const rows = Math.min(range.to, chunk.to) - from;
    if (chunk.run !== run || rows <= 0) continue;
    const bytes = entry.read(chunk.offset + (from - chunk.from) * rowBytes, rows * rowBytes);
    for (let row = 0; row < rows; row++) yield [from + row, bytes.subarray(row * rowBytes, (row + 1) * rowBytes)];
  }
}

/** The first point and a unit as four floats, then every point from there in 16-bit units. */
const HEADER_BYTES = 16;
export const POINT_BYTES: number = HEADER_BYTES + 4 * Math.ceil(POINT_COLUMNS.length / 2);

/** A row of points in half the bytes. The error is under 1/60,000 of the face's size. */
export function packPoints(points: Float32Array): Uint8Array {
  const bytes = new Uint8Array(POINT_BYTES);
  const header = new Float32Array(bytes.buffer, 0, 4);
  const steps = new Int16Array(bytes.buffer, HEADER_BYTES);
  let reach = 1;
  for (let i = 0; i < points.length; i++) reach = Math.max(reach, Math.abs(points[i]! - points[i % 3]!));
  header.set([points[0]!, points[1]!, points[2]!, reach / 32_000]);
  for (let i = 0; i < points.length; i++) steps[i] = Math.round((points[i]! - header[i % 3]!) / header[3]!);
  return bytes;
}

export function unpackPoints(
  bytes: Uint8Array,
  points: Float32Array = new Float32Array(POINT_COLUMNS.length),
): Float32Array {
  const header = new Float32Array(bytes.buffer, bytes.byteOffset, 4);
  const steps = new Int16Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, points.length);
  for (let i = 0; i < points.length; i++) points[i] = header[i % 3]! + steps[i]! * header[3]!;
  return points;
}
