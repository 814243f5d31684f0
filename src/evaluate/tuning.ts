// Chooses a decoder on validation recordings: for each class a search along threshold, shortest event and penalty in turn.
import * as z from 'zod';
import { type ClassRule, DEFAULT_RULE, type Decoder, logOdds, pathRule } from '../classify/decoding/decoder.js';
import { type Decision, ViterbiSearch } from '../classify/decoding/viterbi.js';
import { argmax, indices, sum } from '../core/collections.js';
import type { LabelledInterval } from '../core/events.js';
import { type Frames, spanOf } from '../core/frames.js';
import { type ClassReference, classReference, type EventCounts, eventRates, matchEvents } from './events.js';

export const decodingSchema = z.strictObject({
  method: z
    .enum(['viterbi', 'threshold'])
    .default('viterbi')
    .describe('Viterbi decoding with minimum durations, or in each frame the largest output above one threshold'),
  minPrecision: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe('Tune for the best event recall at this precision or more, in place of the best event F1'),
});
export type DecodingOptions = z.infer<typeof decodingSchema>;

export interface ValidationRecording {
  readonly posteriors: Frames;
  readonly reference: readonly LabelledInterval[];
}

/** From 0.018 to 0.998, in equal steps of log-odds. */
const THRESHOLDS = indices(21).map((step) => Number((1 / (1 + Math.exp(4 - step / 2))).toFixed(4)));
const CHOICES: Record<keyof ClassRule, readonly number[]> = {
  threshold: THRESHOLDS,
  minFrames: [3, 6, 10, 15, 20, 30],
  penalty: [1, 4, 10, 20, 40],
};
const SEARCH_ORDER = ['threshold', 'penalty', 'minFrames', 'threshold'] as const;
/** How much close boundaries count beside found events. Without it, many rules tie and events come out too long. */
const FIT_WEIGHT = 0.5;

type Outcome = EventCounts & { readonly fit: number };

/** Validation recordings, prepared once for many decodings. */
class Trials {
  private readonly odds: readonly Float32Array[];
  private readonly references: readonly (readonly ClassReference[])[];

  constructor(private readonly recordings: readonly ValidationRecording[]) {
    this.odds = recordings.map(({ posteriors }) => posteriors.data.map(logOdds));
    this.references = recordings.map(({ posteriors, reference }) =>
      posteriors.columns.slice(1).map((label) => classReference(reference, label)),
    );
  }

  occurs(eventClass: number): boolean {
    return this.references.some((classes) => classes[eventClass]!.events.length > 0);
  }

  /** The outcome of each rule, decoded together. The rules are those of the event classes from `firstClass` on. */
  run(rules: readonly ClassRule[], firstClass = 0): Outcome[] {
    const outcomes = this.recordings.map(({ posteriors }, i) => {
      const { first, rate } = posteriors;
      const decisions = this.decode(i, rules, firstClass);
      return rules.map((_, rule) =>
        matchEvents(
          this.references[i]![firstClass + rule]!,
          decisions
            .filter((decision) => decision.rule === rule)
            .map(({ from, to }) => spanOf({ from: first + from, to: first + to }, rate)),
        ),
      );
    });
    return rules.map((_, rule) => total(outcomes.map((classes) => classes[rule]!)));
  }

  private decode(recording: number, rules: readonly ClassRule[], firstClass: number): Decision[] {
    const { data, columns } = this.recordings[recording]!.posteriors;
    const odds = this.odds[recording]!;
    const search = new ViterbiSearch(rules.map((rule) => pathRule(rule)));
    const decisions: Decision[] = [];
    for (let offset = 1 + firstClass; offset < data.length; offset += columns.length) {
      const decision = search.step(odds, data, offset);
      if (decision) decisions.push(decision);
    }
    return decisions.concat(search.finish());
  }
}

function total(outcomes: readonly Outcome[]): Outcome {
  const add = (count: keyof Outcome): number => sum(outcomes.map((outcome) => outcome[count]));
  return { reference: add('reference'), detected: add('detected'), matched: add('matched'), fit: add('fit') };
}

function missesFloor(outcome: Outcome, minPrecision = 0): boolean {
  return (eventRates(outcome).precision ?? 1) < minPrecision;
}

/** Higher is better. Under the precision floor it is negative and rises with precision, which leads the search to it. */
function merit(outcome: Outcome, minPrecision: number | undefined): number {
  const { precision, recall, f1 } = eventRates({ ...outcome, matched: outcome.matched + FIT_WEIGHT * outcome.fit });
  if (minPrecision === undefined) return f1 ?? 0;
  if (outcome.matched === 0 || missesFloor(outcome, minPrecision)) return (eventRates(outcome).precision ?? 0) - 1;
  // Among rules of equal recall, the more precise one wins.
  return recall! + precision! / 1000;
}

/** The best candidate; of several equally good ones the middle one, which has room for error on both sides. */
function best<Candidate>(candidates: readonly Candidate[], meritOf: (candidate: Candidate) => number): Candidate {
  const merits = candidates.map(meritOf);
  const top = merits[argmax(merits)];
  const tied = candidates.filter((_, index) => merits[index] === top);
  return tied[tied.length >> 1]!;
}

function tuneClass(trials: Trials, eventClass: number, minPrecision: number | undefined): ClassRule {
  let rule = DEFAULT_RULE;
  if (!trials.occurs(eventClass)) return rule;
  for (const setting of SEARCH_ORDER) {
    const candidates = CHOICES[setting].map((value) => ({ ...rule, [setting]: value }));
    rule = best(candidates, (candidate) => merit(trials.run([candidate], eventClass)[0]!, minPrecision));
  }
  return rule;
}

/** Classes tuned alone take frames from each other when decoded together, so the floor is checked again that way. */
function raiseToFloor(trials: Trials, rules: readonly ClassRule[], minPrecision: number): ClassRule[] {
  const raised = trials.run(rules).map((outcome, index) => {
    const rule = rules[index]!;
    const threshold = THRESHOLDS.find((higher) => higher > rule.threshold);
    return threshold && missesFloor(outcome, minPrecision) ? { ...rule, threshold } : rule;
  });
  return raised.every((rule, index) => rule === rules[index]) ? raised : raiseToFloor(trials, raised, minPrecision);
}

/** The decoder that does best on one or more validation recordings. A class that they lack keeps the default rule. */
export function tuneDecoder(recordings: readonly ValidationRecording[], options: DecodingOptions): Decoder {
  const { method, minPrecision } = options;
  const trials = new Trials(recordings);
  const eventClasses = indices(recordings[0]!.posteriors.columns.length - 1);
  if (method === 'threshold') {
    const candidates = THRESHOLDS.map((threshold) => eventClasses.map(() => ({ threshold, minFrames: 1, penalty: 0 })));
    return { classes: best(candidates, (rules) => merit(total(trials.run(rules)), minPrecision)) };
  }
  const rules = eventClasses.map((eventClass) => tuneClass(trials, eventClass, minPrecision));
  return { classes: minPrecision === undefined ? rules : raiseToFloor(trials, rules, minPrecision) };
}
