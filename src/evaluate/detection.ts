import { sum } from '../core/collections.js';
import { Bootstrap, type Draws, estimates, type Origin } from './bootstrap.js';
import { type EventLists, scoreEvents } from './events.js';
import { type ScoredFrames, scoreFrames } from './frames.js';
import { type DetectionScores, meanScore } from './scores.js';

export type ScoredRecording = ScoredFrames & EventLists & Origin;

function meanDraws(classes: readonly Draws[]): Draws {
  return {
    value: meanScore(classes.map(({ value }) => value)),
    resamples: (classes[0]?.resamples ?? []).map((_, i) => meanScore(classes.map(({ resamples }) => resamples[i]!))),
  };
}

function audiblePart({ posteriors, targets, audible }: ScoredFrames): ScoredFrames {
  return { posteriors, targets: targets.map((target, row) => (audible?.[row] ? target : -1)) };
}

/** Frame and event scores of each class but garbage, and their means over the classes for which they are defined. */
export function scoreDetection(recordings: readonly ScoredRecording[], seed: number): DetectionScores {
  const bootstrap = new Bootstrap(recordings, seed, 'recording');
  const audibleParts = recordings.some(({ audible }) => audible) ? recordings.map(audiblePart) : undefined;
  const classes = (recordings[0]?.posteriors.columns ?? []).slice(1).map((label, index) => ({
    label,
    frames: scoreFrames(recordings, index + 1, bootstrap),
    audible: audibleParts && scoreFrames(audibleParts, index + 1, bootstrap),
    events: scoreEvents(recordings, label, bootstrap),
  }));
  return {
    ...estimates({
      uaauc: meanDraws(classes.map(({ frames }) => frames.auc)),
      audibleUaauc: meanDraws(classes.flatMap(({ audible }) => audible?.auc ?? [])),
      f1: meanDraws(classes.map(({ events }) => events.f1)),
    }),
    classes: classes.map(({ label, frames, audible, events }) => ({
      label,
      frames: frames.scores,
      audible: audible?.scores ?? null,
      events: events.scores,
    })),
    seconds: sum(recordings.map(({ posteriors }) => posteriors.rows / posteriors.rate)),
    resampling: bootstrap.resampling,
  };
}
