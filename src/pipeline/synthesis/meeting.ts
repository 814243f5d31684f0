// A few people take turns. They hesitate between phrases, agree while another speaks, and laugh when a turn ends.

import { indices } from '../../core/collections.js';
import type { Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import { joinFloats } from '../../core/typed-arrays.js';
import type { Material } from './material.js';
import type { Mix } from './mix.js';
import { amplified, atSpeed, excerpt, labelled, type Sound, secondsOf, silence } from './sound.js';
import { canVocalise, laughed, trailingOff, type Utterance, vocalise } from './vocalisations.js';
import type { Voice } from './voice.js';

interface Talker {
  readonly track: number;
  readonly voice: Voice;
  readonly speed: number;
  readonly decibels: number;
}

/** The share of each kind of sound that is a recorded clip, where there are any, and not made from the talker's voice. */
const RECORDED: Record<Utterance, number> = { laughter: 0.75, filler: 0.3, consent: 0.25, word: 0, breath: 0, song: 0 };
/** Most short words that stand alone in a meeting agree, whatever they sound like. This share of consents is any such word. */
const SHORT_WORDS = 0.15;
const LONGEST_LAUGH: Seconds = 3;

export class Meeting {
  private readonly material: Material;
  private readonly mix: Mix;
  private readonly random: Random;
  private readonly talkers: Talker[];
  /** The longest silence between turns. */
  private readonly lull: Seconds;

  constructor(material: Material, mix: Mix, random: Random) {
    this.material = material;
    this.mix = mix;
    this.random = random;
    this.talkers = indices(2 + random.integer(3)).map((track) => this.newTalker(track));
    this.lull = random.logUniform(0.3, 3);
  }

  hold(): void {
    const { random } = this;
    let time = random.uniform(-1, this.lull);
    while (time < this.mix.seconds) {
      const speaker = random.pick(this.talkers);
      time = this.respond(speaker, this.takeTurn(speaker, time));
      time += random.chance(0.2) ? -random.uniform(0, 0.8) : random.logUniform(0.05, this.lull);
      // A voice is a few seconds of speech, which would soon repeat.
      if (random.chance(0.8)) this.talkers[speaker.track] = this.newTalker(speaker.track);
    }
  }

  private newTalker(track: number): Talker {
    const { random } = this;
    return {
      track,
      voice: random.pick(this.material.voices),
      speed: random.logUniform(0.86, 1.16),
      decibels: -random.uniform(0, 10),
    };
  }

  private takeTurn(speaker: Talker, start: Seconds): Seconds {
    const { random } = this;
    const { voice } = speaker;
    let time = start;
    if (random.chance(0.2)) time = this.say(speaker, 'breath', time, -random.uniform(12, 30));
    if (random.chance(0.2)) time = this.hesitate(speaker, time);
    else if (random.chance(0.1)) time = this.open(speaker, time);
    const first = random.integer(voice.phrases.length);
    const phrases = voice.phrases.slice(first, first + 1 + random.integer(4));
    for (const [index, phrase] of phrases.entries()) {
      time = this.place(speaker, trailingOff(excerpt(voice, phrase), random), time, 2 * random.normal());
      this.listen(speaker, time);
      const pause = Math.min(1, (phrases[index + 1]?.start ?? phrase.end) - phrase.end);
      if (random.chance(0.3))
        time = this.hesitate(speaker, time + (random.chance(0.5) ? -0.05 : random.logUniform(0.02, 0.6)));
      else if (random.chance(0.12)) time = this.say(speaker, 'word', time - 0.04, -random.uniform(0, 8));
      else time += pause;
    }
    return time;
  }

  private hesitate(speaker: Talker, start: Seconds): Seconds {
    const { random } = this;
    const end = this.say(speaker, 'filler', start, -random.uniform(0, 11));
    return end + (random.chance(0.4) ? -0.04 : random.logUniform(0.03, 0.9));
  }

  /** A "yeah" that runs on into a sentence is no backchannel. */
  private open(speaker: Talker, start: Seconds): Seconds {
    const { samples } = this.utter(speaker, 'consent');
    return this.place(speaker, { samples, labels: [] }, start, -this.random.uniform(0, 4)) - 0.05;
  }

  /** What the others do around the end of a phrase. */
  private listen(speaker: Talker, end: Seconds): void {
    const { random } = this;
    const listener = this.otherThan(speaker);
    const start = end + random.uniform(-0.8, 0.25);
    if (random.chance(0.28)) this.say(listener, 'consent', start, -random.uniform(-2, 10));
    else if (random.chance(0.05))
      this.place(listener, excerpt(listener.voice, random.pick(listener.voice.phrases)), start, -random.uniform(0, 8));
    else if (random.chance(0.03)) this.say(listener, 'laughter', start, -random.uniform(0, 12));
  }

  /** What follows a turn. Returns when the floor is free. */
  private respond(speaker: Talker, end: Seconds): Seconds {
    const { random } = this;
    const start = end + random.logUniform(0.08, 0.9);
    if (random.chance(0.2)) return this.laugh(speaker, end);
    if (random.chance(0.45)) return this.say(this.otherThan(speaker), 'consent', start, -random.uniform(-2, 12)) + 0.1;
    if (random.chance(0.2)) return this.say(random.pick(this.talkers), 'word', start, -random.uniform(0, 10));
    return end;
  }

  /** One person or several. The talk often goes on over them. */
  private laugh(speaker: Talker, start: Seconds): Seconds {
    const { random } = this;
    const laughers = random.shuffled(this.talkers).slice(0, random.pick([1, 1, 1, 2, 2, 3]));
    const ends = laughers.map((laugher) => {
      const lag = random.uniform(laugher === speaker ? -0.05 : -0.4, 0.6);
      return this.place(laugher, this.fitOfLaughter(laugher), start + lag, random.uniform(-14, 8));
    });
    return random.chance(0.4) ? random.uniform(start, Math.max(...ends)) : Math.max(...ends);
  }

  /** Transcribers mark a whole fit as one laugh: laughed words, each bout, and the gasps between. */
  private fitOfLaughter(talker: Talker): Sound {
    const { random } = this;
    const { voice } = talker;
    const parts = [this.utter(talker, 'laughter').samples];
    if (random.chance(0.15)) parts.unshift(laughed(excerpt(voice, random.pick(voice.phrases)), random));
    while (random.chance(0.35)) {
      const next = random.pick(['breath', 'laughter'] as const);
      const decibels = -random.uniform(0, 12) - (next === 'breath' ? 6 : 0);
      parts.push(silence(random.uniform(0, 0.3)), amplified(this.utter(talker, next).samples, decibels));
    }
    return labelled(joinFloats(parts), 'laughter');
  }

  private otherThan(speaker: Talker): Talker {
    return this.random.pick(this.talkers.filter(({ track }) => track !== speaker.track));
  }

  private say(talker: Talker, utterance: Utterance, start: Seconds, decibels: number): Seconds {
    return this.place(talker, this.utter(talker, utterance), start, decibels);
  }

  private utter({ voice }: Talker, utterance: Utterance): Sound {
    const { random } = this;
    const clips = this.material.vocalisations.get(utterance);
    if (utterance === 'consent' && voice.shortWords.length > 0 && random.chance(SHORT_WORDS))
      return labelled(excerpt(voice, random.pick(voice.shortWords)).samples, utterance);
    const isMade = canVocalise(voice) && !(clips && random.chance(RECORDED[utterance]));
    if (isMade) return vocalise(voice, utterance, random);
    if (!clips) return { samples: new Float32Array(0), labels: [] };
    const clip = random.pick(clips);
    if (utterance !== 'laughter') return clip;
    // Acted laughs are longer than those of conversation.
    const seconds = Math.min(secondsOf(clip), random.logUniform(0.6, LONGEST_LAUGH));
    const start = random.pick([0, secondsOf(clip) - seconds]);
    return excerpt(clip, { start, end: start + seconds });
  }

  private place({ track, speed, decibels }: Talker, sound: Sound, start: Seconds, offset: number): Seconds {
    return this.mix.place(atSpeed(sound, speed), track, start, decibels + offset);
  }
}
