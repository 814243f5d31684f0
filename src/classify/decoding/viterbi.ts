/** Frames between an event's end and the decision on it. It is also the longest dip that one event can bridge. */
export const DECISION_DELAY = 15;

/** Evidence is summed in whole units of this many to one log-odds, so that equal paths tie exactly. */
const UNITS = 65_536;

/** What the search asks of one class's events. */
export interface PathRule {
  /** The log-odds above which a frame speaks for the class. */
  readonly bias: number;
  readonly minFrames: number;
  /** The log-odds that starting an event costs. */
  readonly penalty: number;
}

/** An event on a path, in frames since the search began. */
interface Run {
  readonly rule: number;
  readonly from: number;
  readonly to: number;
  /** The sum of the class's posteriors before `from`. */
  readonly massBefore: number;
}

export interface Decision {
  readonly rule: number;
  readonly from: number;
  readonly to: number;
  readonly meanPosterior: number;
}

/** One class's running sums, and its best path that is now inside an event of full length. */
class Track {
  readonly evidence: Float64Array;
  readonly mass: Float64Array;
  readonly penalty: number;
  score = Number.NEGATIVE_INFINITY;
  from = 0;
  massBefore = 0;
  earlier: Run | undefined;

  constructor(
    readonly rule: PathRule,
    history: number,
  ) {
    this.evidence = new Float64Array(history);
    this.mass = new Float64Array(history);
    this.penalty = Math.round(rule.penalty * UNITS);
  }
}

/**
 * Viterbi search with minimum durations. A path scores each event's log-odds above the bias, less its penalty; garbage
 * scores 0. Running sums make a minimum duration cost one step a frame, whatever its length.
 *
 * A path remembers only its first event. Once that event of the best path has been over for `DECISION_DELAY` frames
 * it is final, and the search starts again from its end. So memory is flat, and no decision depends on how the frames
 * arrive.
 */
export class ViterbiSearch {
  private readonly tracks: readonly Track[];
  /** Histories are rings, indexed by frame boundary under this mask. */
  private readonly mask: number;
  private readonly bestScore: Float64Array;
  private readonly bestFirst: (Run | undefined)[];
  private settled = 0;
  private now = 0;

  constructor(rules: readonly PathRule[]) {
    const reach = Math.max(DECISION_DELAY, ...rules.map((rule) => rule.minFrames));
    const history = 2 ** Math.ceil(Math.log2(reach + 1));
    this.mask = history - 1;
    this.tracks = rules.map((rule) => new Track(rule, history));
    this.bestScore = new Float64Array(history);
    this.bestFirst = new Array(history).fill(undefined);
  }

  /** Takes one frame, whose values for the rules start at `offset`, and gives the event that became final, if any. */
  step(logOdds: Float32Array, posteriors: Float32Array, offset: number): Decision | undefined {
    const before = this.now & this.mask;
    const after = ++this.now & this.mask;
    for (let rule = 0; rule < this.tracks.length; rule++) {
      const track = this.tracks[rule]!;
      track.evidence[after] = track.evidence[before]! + Math.floor((logOdds[offset + rule]! - track.rule.bias) * UNITS);
      track.mass[after] = track.mass[before]! + posteriors[offset + rule]!;
    }
    this.extend(this.now);
    const first = this.bestFirst[after];
    const latest = this.now - DECISION_DELAY;
    // A class that overtakes another slowly would move their boundary further back than may still be decided.
    return first && first.to <= latest ? this.settle({ ...first, to: latest }) : undefined;
  }

  /** The events that are still open at the end of the recording. */
  finish(): Decision[] {
    const decisions: Decision[] = [];
    for (let run = this.bestFirst[this.now & this.mask]; run; run = this.bestFirst[this.now & this.mask])
      decisions.push(this.settle(run));
    return decisions;
  }

  /** Extends every path to the frame boundary `to`. */
  private extend(to: number): void {
    const { mask, bestScore, bestFirst } = this;
    let score = bestScore[(to - 1) & mask]!;
    let first = bestFirst[(to - 1) & mask];
    for (let rule = 0; rule < this.tracks.length; rule++) {
      const track = this.tracks[rule]!;
      const evidence = track.evidence[to & mask]!;
      track.score += evidence - track.evidence[(to - 1) & mask]!;
      const from = to - track.rule.minFrames;
      if (from < this.settled) continue;
      const fresh = bestScore[from & mask]! - track.penalty + evidence - track.evidence[from & mask]!;
      if (fresh > track.score) {
        track.score = fresh;
        track.from = from;
        track.massBefore = track.mass[from & mask]!;
        track.earlier = bestFirst[from & mask];
      }
      if (track.score > score) {
        score = track.score;
        first = track.earlier ?? { rule, from: track.from, to, massBefore: track.massBefore };
      }
    }
    bestScore[to & mask] = score;
    bestFirst[to & mask] = first;
  }

  private settle({ rule, from, to, massBefore }: Run): Decision {
    const meanPosterior = (this.tracks[rule]!.mass[to & this.mask]! - massBefore) / (to - from);
    this.settled = to;
    this.bestScore[to & this.mask] = 0;
    this.bestFirst[to & this.mask] = undefined;
    for (const track of this.tracks) track.score = Number.NEGATIVE_INFINITY;
    for (let boundary = to + 1; boundary <= this.now; boundary++) this.extend(boundary);
    return { rule, from, to, meanPosterior: Math.min(1, meanPosterior) };
  }
}
