import { sum } from '../../core/collections.js';
import type { Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import type { Expression } from './face.js';
import { envelope, type Gesture, type Script, vowelOf } from './script.js';

const MOUTH_FADE = 0.09;
const GESTURE_FADE = 0.24;
const BLINK = { start: 0.06, end: 0.18 };
const NODS_PER_SECOND = 2.8;

/** The face that goes with a script at any time: its syllables and gestures, on top of idle swaying and blinking. */
export function act({ utterances }: Script, random: Random): (time: Seconds) => Expression {
  const syllables = utterances.flatMap((utterance) => utterance.syllables);
  const [nod, turn, tilt, mood] = [drift(random), drift(random), drift(random), drift(random)];
  const blinkPeriod = random.uniform(2.5, 4.5);
  const favouredSide = random.pick([-1, 1]);
  return (time) => {
    const mouth = (key: 'open' | 'spread'): number =>
      sum(syllables.map((syllable) => syllable[key] * envelope(vowelOf(syllable), time, MOUTH_FADE)));
    const gesture = (name: Gesture, motion = (_elapsed: Seconds): number => 1): number =>
      sum(
        utterances
          .filter((utterance) => utterance.gesture === name)
          .map((each) => each.emphasis * envelope(each, time, GESTURE_FADE) * motion(time - each.start)),
      );
    const smile = gesture('smile');
    const ponder = gesture('ponder');
    const nodding = gesture('nod', (elapsed) => 0.5 + Math.sin(2 * Math.PI * NODS_PER_SECOND * elapsed));
    return {
      jaw: 0.85 * mouth('open') + 0.15 * smile,
      spread: mouth('spread'),
      smile: 0.1 + 0.1 * mood(time) + 0.9 * smile,
      brows: ponder,
      eyesShut: Math.max(0.5 * smile, envelope(BLINK, (time + 1) % blinkPeriod, 0.1)),
      nod: 0.03 * nod(time) + 0.13 * nodding - 0.07 * (smile + ponder),
      turn: 0.08 * turn(time) + 0.12 * favouredSide * ponder,
      tilt: 0.05 * tilt(time) + 0.06 * favouredSide * ponder,
    };
  };
}

/** A slow wander between -1 and 1. */
function drift(random: Random): (time: Seconds) => number {
  const [slow, quick, phase] = [random.uniform(0.5, 1), random.uniform(1.5, 2.5), random.uniform(0, 2 * Math.PI)];
  return (time) => 0.6 * Math.sin(slow * time + phase) + 0.4 * Math.sin(quick * time + 2 * phase);
}
