import { frameAt, SAMPLE_RATE } from '../core/frames.js';
import { deinterleave } from '../kernels/samples.js';
import type { Packet } from './nut.js';

/** ffmpeg interleaves tracks to within 10 s, so one that lags by more has ended or has a gap. */
const MAX_LAG = 30 * SAMPLE_RATE;
/** Bounds the blocks that a long silence is cut into. */
const MAX_BLOCK = 10 * SAMPLE_RATE;

interface Piece {
  readonly from: number;
  readonly to: number;
  /** The number of its first channel among those of all tracks. */
  readonly channel: number;
  readonly channels: readonly Float32Array[];
}

/** Lays the packets of any number of tracks on one clock, with silence wherever a track has none. */
class Timeline {
  private pieces: Piece[] = [];
  /** The sample up to which each track is known. */
  private readonly ends: number[] = [];
  private channels = 0;

  constructor(private position: number) {}

  add({ streams, stream, time, data }: Packet): void {
    let channel = 0;
    this.channels = 0;
    for (const [index, { channels }] of streams.entries()) {
      if (index === stream) channel = this.channels;
      this.channels += channels;
      this.ends[index] ??= this.position;
    }
    const channels = deinterleave(data, 'f32le', streams[stream]!.channels);
    const stated = frameAt(time, SAMPLE_RATE);
    // The resampler rounds each packet's time; that must not add or drop samples.
    const from = Math.abs(stated - this.ends[stream]!) <= 2 ? this.ends[stream]! : stated;
    const to = from + channels[0]!.length;
    this.ends[stream] = to;
    this.pieces.push({ from, to, channel, channels });
  }

  /** The blocks that no later packet can change; at the `end`, all that is left. */
  *take(end: boolean): Generator<Float32Array[]> {
    const furthest = Math.max(...this.ends);
    const known = end ? furthest : Math.max(Math.min(...this.ends), furthest - MAX_LAG);
    while (this.position < known) yield this.takeUpTo(Math.min(known, this.position + MAX_BLOCK));
  }

  private takeUpTo(to: number): Float32Array[] {
    const { position: from, pieces } = this;
    this.position = to;
    this.pieces = pieces.filter((piece) => piece.to > to);
    const whole = pieces.find((piece) => piece.from === from && piece.to === to);
    if (whole?.channels.length === this.channels) return [...whole.channels];
    const block = Array.from({ length: this.channels }, () => new Float32Array(to - from));
    for (const piece of pieces) {
      const start = Math.max(from, piece.from);
      if (start >= to) continue;
      for (const [index, samples] of piece.channels.entries())
        block[piece.channel + index]!.set(samples.subarray(start - piece.from, to - piece.from), start - from);
    }
    return block;
  }
}

/** Consecutive blocks of every channel of every track, from sample `first` on. */
export async function* alignTracks(packets: AsyncIterable<Packet>, first: number): AsyncGenerator<Float32Array[]> {
  const timeline = new Timeline(first);
  for await (const packet of packets) {
    timeline.add(packet);
    yield* timeline.take(false);
  }
  yield* timeline.take(true);
}
