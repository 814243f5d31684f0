import type { Interval, Seconds } from './interval.js';

/** Samples a second of all sound inside the product. */
export const SAMPLE_RATE = 16_000;
/** Rows a second of audio descriptors, fused features and posteriors. */
export const FRAME_RATE = 100;
/** Rows a second of everything measured on pictures. */
export const PICTURE_RATE = 25;

/**
 * A matrix with its clock. Row `i` is frame `first + i` of its recording, and frame `n` stands for the time from
 * `n / rate` up to `(n + 1) / rate`. A long recording travels as consecutive blocks. Plain data, so it crosses threads.
 */
export interface Frames {
  readonly rate: number;
  readonly first: number;
  readonly rows: number;
  readonly columns: readonly string[];
  /** Row after row. Never NaN: an invalid row holds zeros. */
  readonly data: Float32Array;
  /** 0 for each row where nothing could be measured, such as a picture without the face. Absent: all rows are valid. */
  readonly valid?: Uint8Array;
}

/** Frame numbers from `from` up to, but without, `to`. */
export interface FrameRange {
  readonly from: number;
  readonly to: number;
}

/** A step of a stream that may hold input back: `flush` ends the stream and returns the rest. */
export interface Stage<Input, Output> {
  push(input: Input): Output;
  flush(): Output;
}

/** A stream of consecutive blocks, at hand or still to come. */
export type Flow<Block> = AsyncIterable<Block> | Iterable<Block>;

/** Sound at `SAMPLE_RATE`. */
export type Samples = Flow<Float32Array>;

/** Frames filled with zeros. */
export function createFrames(columns: readonly string[], rows: number, rate: number = FRAME_RATE, first = 0): Frames {
  return { rate, first, rows, columns, data: new Float32Array(rows * columns.length) };
}

/** The frames of a range, all zero and invalid until they are filled. */
export function invalidFrames(
  columns: readonly string[],
  { from, to }: FrameRange,
  rate: number,
): Frames & { readonly valid: Uint8Array } {
  const rows = Math.max(0, to - from);
  return { ...createFrames(columns, rows, rate, from), valid: new Uint8Array(rows) };
}

/** The frame boundary nearest to a time. Every conversion from seconds to frames or samples goes through here. */
export function frameAt(time: Seconds, rate: number): number {
  // Rounding to nearest keeps 1.15 * 100 = 114.99… on frame 115 and leaves no bias in either direction.
  return Math.round(time * rate);
}

/** The frames whose middles lie inside a span. */
export function frameRange(span: Interval, rate: number): FrameRange {
  return { from: frameAt(span.start, rate), to: frameAt(span.end, rate) };
}

/** The frames that a span touches at all. */
export function coveringRange({ start, end }: Interval, rate: number): FrameRange {
  // The margin keeps a time that lies on a frame's edge from rounding to the next.
  return { from: Math.floor(start * rate + 1e-6), to: Math.ceil(end * rate - 1e-6) };
}

/** The time that a range of frames stands for. */
export function spanOf(range: FrameRange, rate: number): Interval {
  return { start: range.from / rate, end: range.to / rate };
}

/** A view of one row. */
export function rowOf(frames: Frames, row: number): Float32Array {
  const width = frames.columns.length;
  return frames.data.subarray(row * width, (row + 1) * width);
}

/** A view of the frames that lie in a range; fewer, or none, where the range reaches outside. */
export function sliceFrames(frames: Frames, range: FrameRange): Frames {
  const from = Math.min(frames.rows, Math.max(0, range.from - frames.first));
  const to = Math.min(frames.rows, Math.max(from, range.to - frames.first));
  const width = frames.columns.length;
  return {
    ...frames,
    first: frames.first + from,
    rows: to - from,
    data: frames.data.subarray(from * width, to * width),
    ...(frames.valid && { valid: frames.valid.subarray(from, to) }),
  };
}

/** One or more consecutive blocks, copied into one. */
export function joinFrames(blocks: readonly Frames[]): Frames {
  const head = blocks.find((block) => block.rows > 0) ?? blocks[0]!;
  const rows = blocks.reduce((sum, block) => sum + block.rows, 0);
  const joined = createFrames(head.columns, rows, head.rate, head.first);
  const valid = blocks.some((block) => block.valid) ? new Uint8Array(rows).fill(1) : undefined;
  let row = 0;
  for (const block of blocks) {
    joined.data.set(block.data, row * head.columns.length);
    if (block.valid) valid?.set(block.valid, row);
    row += block.rows;
  }
  return valid ? { ...joined, valid } : joined;
}

/** Runs a stream through a stage. */
export async function* through<Input, Output>(
  source: Flow<Input>,
  stage: Stage<Input, Output>,
): AsyncGenerator<Output> {
  for await (const input of source) yield stage.push(input);
  yield stage.flush();
}

/** A range as the fewest consecutive parts of at most `longest` frames, all about equally long. */
export function splitRange({ from, to }: FrameRange, longest: number): FrameRange[] {
  const count = Math.ceil((to - from) / longest);
  const edge = (part: number): number => from + Math.round(((to - from) * part) / count);
  return Array.from({ length: count }, (_, part) => ({ from: edge(part), to: edge(part + 1) }));
}

/** How many frames of a range lie in some ranges that do not overlap. */
export function framesWithin(ranges: readonly FrameRange[], { from, to }: FrameRange): number {
  return ranges.reduce((total, range) => total + Math.max(0, Math.min(to, range.to) - Math.max(from, range.from)), 0);
}

/** The valid rows of some blocks, as views. */
export function* validRows(blocks: Iterable<Frames>): Generator<Float32Array> {
  for (const block of blocks) {
    for (let row = 0; row < block.rows; row++) if (block.valid?.[row] !== 0) yield rowOf(block, row);
  }
}

/** New columns on the same clock. `fill` sees only the valid rows; the others stay zero. */
export function mapValidRows(
  source: Frames,
  columns: readonly string[],
  fill: (input: Float32Array, output: Float32Array, row: number) => void,
): Frames {
  const mapped = createFrames(columns, source.rows, source.rate, source.first);
  for (let row = 0; row < source.rows; row++) {
    if (source.valid?.[row] !== 0) fill(rowOf(source, row), rowOf(mapped, row), row);
  }
  return source.valid ? { ...mapped, valid: source.valid } : mapped;
}
