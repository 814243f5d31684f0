import { amplitudeRatio } from '../../audio/decibels.js';
import { convolution, randomEqualiser } from '../../audio/degrade/filters.js';
import { GARBAGE, type LabelledInterval } from '../../core/events.js';
import { byTime, type Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import { addInto, applied, labelsWithin, type Sound, secondsOf, silence } from './sound.js';

/** Decibels by which microphones differ in each octave. */
const MICROPHONE_SPREAD = 5;

/** Sounds laid on the tracks of a few microphones, with their labels. */
export class Mix {
  readonly seconds: Seconds;
  private readonly tracks = new Map<number, Float32Array>();
  private readonly labels: LabelledInterval[] = [];

  constructor(seconds: Seconds) {
    this.seconds = seconds;
  }

  /** Returns the time at which the sound ends. */
  place(sound: Sound, track: number, start: Seconds, decibels: number): Seconds {
    const samples = this.tracks.get(track) ?? silence(this.seconds);
    this.tracks.set(track, samples);
    addInto(samples, sound.samples, start, amplitudeRatio(decibels));
    for (const label of sound.labels) {
      if (label.label !== GARBAGE) this.labels.push({ ...label, start: start + label.start, end: start + label.end });
    }
    return start + secondsOf(sound);
  }

  /** The sum of the tracks, each through a microphone of its own. */
  finish(random: Random): Sound {
    const samples = silence(this.seconds);
    for (const track of this.tracks.values()) {
      addInto(samples, applied(convolution(randomEqualiser(MICROPHONE_SPREAD, random)), track), 0);
    }
    return { samples, labels: labelsWithin(this.labels, { start: 0, end: this.seconds }).sort(byTime) };
  }
}
