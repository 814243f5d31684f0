import { LONG_ROW, VOICE_ROW } from '../kernels/descriptors.js';

/** A frame's states are its candidates, then the unvoiced state. */
const MOST_STATES = 7;
/** A decision that is still open after this many frames follows the cheapest path so far. */
const LONGEST_WAIT = 30;
/** Frames in the ring of open decisions: a power of two above `LONGEST_WAIT`. */
const RING = 32;
const VOICING_CUTOFF = 0.7;
const WRONG_VOICING_COST = 8;
const SWITCH_COST = 10;
const STAY_UNVOICED_COST = 1;
const JUMP_COST = 10;
/** Frames at or below this windowed RMS have neither pitch nor voicing. */
const SILENT_RMS = 0.001;

function rangeCost(hertz: number): number {
  if (hertz < 100) return 1 - hertz / 100;
  return hertz < 600 ? Math.max(0, (hertz - 350) / 250) : 1.2;
}

function candidateCost(hertz: number, voicing: number): number {
  const doubt = voicing < VOICING_CUTOFF ? WRONG_VOICING_COST : 0;
  return -2 * Math.log(Math.max(voicing, 0.01)) + rangeCost(hertz) + doubt;
}

/** The cheapest paths that end in each state of one frame. */
class PathEnds {
  candidates = 0;
  readonly costs = new Float64Array(MOST_STATES);
  readonly logPitches = new Float64Array(MOST_STATES);
}

/**
 * Chooses among each frame's pitch candidates by the Viterbi algorithm. A frame is decided as soon as all paths pass
 * through one of its states, which in speech takes a few frames.
 */
export class PitchPath {
  private readonly measured = new Float32Array(RING * LONG_ROW.width);
  /** For each open frame and state, the state before it on its cheapest path. */
  private readonly origins = new Uint8Array(RING * MOST_STATES);
  /** At first only the unvoiced state: silence comes before the sound. */
  private ends = new PathEnds();
  private spareEnds = new PathEnds();
  private seen = 0;
  private decided = 0;

  /** Takes rows of `longFrames`, and returns a voice row with pitch, voicing and zero crossings for each new decision. */
  push(rows: Float32Array, last: boolean): Float32Array {
    const first = this.decided;
    const output = new Float32Array((this.seen - first + rows.length / LONG_ROW.width) * VOICE_ROW.width);
    for (let row = 0; row < rows.length; row += LONG_ROW.width) {
      this.extend(rows, row);
      this.decideShared(output, first);
      if (this.seen - this.decided > LONGEST_WAIT) this.decideCheapest(this.decided, output, first);
    }
    if (last) this.decideCheapest(this.seen - 1, output, first);
    return output.subarray(0, (this.decided - first) * VOICE_ROW.width);
  }

  private extend(rows: Float32Array, row: number): void {
    const slot = this.seen % RING;
    for (let i = 0; i < LONG_ROW.width; i++) this.measured[slot * LONG_ROW.width + i] = rows[row + i]!;
    const next = this.spareEnds;
    next.candidates = rows[row + LONG_ROW.candidateCount]! | 0;
    let unvoicedCost = 0;
    for (let state = 0; state < next.candidates; state++) {
      const hertz = rows[row + LONG_ROW.candidates + 2 * state]!;
      const voicing = rows[row + LONG_ROW.candidates + 2 * state + 1]!;
      if (voicing >= VOICING_CUTOFF) unvoicedCost = WRONG_VOICING_COST;
      next.logPitches[state] = Math.log(hertz);
      next.costs[state] = candidateCost(hertz, voicing);
    }
    next.costs[next.candidates] = unvoicedCost;
    for (let state = 0; state <= next.candidates; state++) this.link(next, state, slot);
    this.spareEnds = this.ends;
    this.ends = next;
    this.seen++;
  }

  /** Adds the cheapest way to reach a state to its cost. */
  private link(next: PathEnds, state: number, slot: number): void {
    const { candidates, costs, logPitches } = this.ends;
    const isVoiced = state < next.candidates;
    const logPitch = next.logPitches[state]!;
    let origin = candidates;
    let least = costs[candidates]! + (isVoiced ? SWITCH_COST : STAY_UNVOICED_COST);
    for (let from = 0; from < candidates; from++) {
      const jump = Math.abs(logPitch - logPitches[from]!);
      const detour = from === 0 ? jump : Math.abs(logPitches[from - 1]! - logPitches[from]!);
      const cost = costs[from]! + (isVoiced ? JUMP_COST * (jump + detour) : SWITCH_COST);
      if (cost < least) {
        least = cost;
        origin = from;
      }
    }
    next.costs[state]! += least;
    this.origins[slot * MOST_STATES + state] = origin;
  }

  /** Decides the frames on which all paths agree. */
  private decideShared(output: Float32Array, first: number): void {
    // One bit for each state that some path passes through.
    let alive = (2 << this.ends.candidates) - 1;
    for (let frame = this.seen - 1; frame >= this.decided; frame--) {
      if ((alive & (alive - 1)) === 0) {
        this.decide(frame, 31 - Math.clz32(alive), output, first);
        return;
      }
      let before = 0;
      for (; alive !== 0; alive &= alive - 1) before |= 1 << this.originOf(frame, 31 - Math.clz32(alive & -alive));
      alive = before;
    }
  }

  /** Decides the frames up to `frame` along the path that is cheapest now. */
  private decideCheapest(frame: number, output: Float32Array, first: number): void {
    const { candidates, costs } = this.ends;
    let state = 0;
    for (let other = 1; other <= candidates; other++) if (costs[other]! < costs[state]!) state = other;
    for (let later = this.seen - 1; later > frame; later--) state = this.originOf(later, state);
    this.decide(frame, state, output, first);
  }

  /** Writes the open frames up to `frame` along the path that has `state` there. `output` starts at frame `first`. */
  private decide(frame: number, state: number, output: Float32Array, first: number): void {
    for (let open = frame, chosen = state; open >= this.decided; chosen = this.originOf(open--, chosen)) {
      this.write((open % RING) * LONG_ROW.width, chosen, output, (open - first) * VOICE_ROW.width);
    }
    this.decided = frame + 1;
  }

  private write(row: number, state: number, output: Float32Array, target: number): void {
    const { measured } = this;
    const candidates = measured[row + LONG_ROW.candidateCount]!;
    output[target + VOICE_ROW.zeroCrossings] = measured[row + LONG_ROW.zeroCrossings]!;
    if (candidates === 0 || measured[row + LONG_ROW.rms]! <= SILENT_RMS) return;
    const isVoiced = state < candidates;
    const candidate = row + LONG_ROW.candidates + (isVoiced ? 2 * state : 0);
    output[target + VOICE_ROW.pitch] = isVoiced ? measured[candidate]! : 0;
    output[target + VOICE_ROW.voicing] = measured[candidate + 1]!;
  }

  private originOf(frame: number, state: number): number {
    return this.origins[(frame % RING) * MOST_STATES + state]!;
  }
}
