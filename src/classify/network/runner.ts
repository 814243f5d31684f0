import { indices } from '../../core/collections.js';
import {
  createFrames,
  FRAME_RATE,
  type FrameRange,
  type Frames,
  joinFrames,
  type Stage,
  sliceFrames,
} from '../../core/frames.js';
import { joinFloats } from '../../core/typed-arrays.js';
import { type InputSequence, readSequence, runPiece } from './execute.js';
import type { Layer } from './layers.js';
import { flatten } from './parameters.js';
import { Pass, type Plan, planOf } from './pass.js';
import { predictPlanned } from './predict.js';
import { type Network, outputCount, reachOf, strideOf } from './spec.js';

/** The frames that a forward network reads in one pass: few enough to stay in cache. */
const PIECE = 512;
/** A bidirectional network scores `frames` at a time, with a `margin` of context on each side, `batch` side by side. */
const CHUNK = { frames: 4000, margin: 1000, batch: 2 };

function roundUp(frames: number, stride: number): number {
  return Math.ceil(frames / stride) * stride;
}

/** A stream's frames, counted from its start, and the logits that have been given for them. */
abstract class Runner implements Stage<Frames, Frames> {
  protected readonly stride: number;
  protected received = 0;
  protected scored = 0;
  private held: Frames[] = [];
  private clock: Frames | undefined;

  constructor(protected readonly plan: Plan) {
    this.stride = strideOf(plan.spec);
  }

  push(frames: Frames): Frames {
    if (frames.rows > 0) {
      this.clock ??= createFrames([], 0, frames.rate, frames.first);
      this.hold(frames);
    }
    return this.give(false);
  }

  flush(): Frames {
    return this.give(true);
  }

  /** Logits for as many further frames as can be scored. At the `end` that is all of them. */
  protected abstract score(end: boolean): Float32Array[];

  /** The frames of a range, as far as they have come. Those before it are forgotten. */
  protected take(range: FrameRange): InputSequence {
    this.held = this.held.filter((block) => block.first + block.rows > range.from);
    const parts = this.held.map((block) => sliceFrames(block, range));
    const { rows, data } = parts.length > 0 ? joinFrames(parts) : createFrames([], 0);
    return { rows, input: data };
  }

  private hold({ rate, rows, columns, data }: Frames): void {
    this.held.push({ rate, rows, columns, first: this.received, data: data.slice() });
    this.received += rows;
  }

  private give(end: boolean): Frames {
    const first = (this.clock?.first ?? 0) + this.scored;
    const before = this.scored;
    const data = joinFloats(this.score(end));
    const columns = indices(outputCount(this.plan)).map((index) => `logit_${index}`);
    return { rate: this.clock?.rate ?? FRAME_RATE, first, rows: this.scored - before, columns, data };
  }
}

/** Carries each layer's state from piece to piece, so the result is that of one pass however the stream is cut. */
class ForwardRunner extends Runner {
  private read = 0;
  private readonly rows = new Map<Layer, Float32Array>();

  protected score(end: boolean): Float32Array[] {
    const { plan, stride } = this;
    const readable = end ? roundUp(this.received + plan.spec.delay, stride) : this.received - (this.received % stride);
    const parts: Float32Array[] = [];
    while (this.read < readable) {
      const rows = Math.min(readable - this.read, roundUp(PIECE, stride));
      const piece = this.take({ from: this.read, to: this.read + rows });
      const memory = { rows: this.rows, delay: Math.max(0, plan.spec.delay - this.read) };
      const logits = Pass.run(plan, undefined, (pass) => readSequence(pass, runPiece(pass, piece, rows, memory), 0));
      const count = Math.min(logits.length / outputCount(plan), this.received - this.scored);
      parts.push(logits.subarray(0, count * outputCount(plan)));
      this.read += rows;
      this.scored += count;
    }
    return parts;
  }
}

/** Scores chunks at fixed places, each with enough context for the cells to forget where it was cut. */
class ChunkRunner extends Runner {
  private readonly size = roundUp(CHUNK.frames, this.stride);
  private readonly margin = roundUp(
    CHUNK.margin + Math.max(reachOf(this.plan.spec), this.plan.spec.delay),
    this.stride,
  );

  protected score(end: boolean): Float32Array[] {
    const { size, margin } = this;
    const outputs = outputCount(this.plan);
    const parts: Float32Array[] = [];
    while (this.received - this.scored >= (end ? 1 : CHUNK.batch * size + margin)) {
      const starts = indices(CHUNK.batch)
        .map((index) => this.scored + index * size)
        .filter((start) => start < this.received);
      const chunks = starts.map((start) => this.take({ from: start - margin, to: start + size + margin }));
      for (const [index, logits] of predictPlanned(this.plan, chunks).entries()) {
        const lead = Math.min(margin, starts[index]!);
        parts.push(logits.subarray(lead * outputs, (lead + size) * outputs));
      }
      this.scored = Math.min(this.received, this.scored + CHUNK.batch * size);
    }
    return parts;
  }
}

/** Turns a stream of input frames into logits on the same clock, in flat memory. */
export function createRunner(network: Network): Stage<Frames, Frames> {
  const plan = planOf(network, flatten(network));
  return network.spec.bidirectional ? new ChunkRunner(plan) : new ForwardRunner(plan);
}

/** The most frames that the runner of a forward network holds back. */
export function lookAhead({ spec }: Network): number {
  return spec.delay + strideOf(spec) - 1;
}
