// One synthetic recording: what happens in it, then the room and the line that everything passes through alike.

import { degrade } from '../../audio/degrade/degrade.js';
import { type Degradation, degradationSchema } from '../../audio/degrade/schema.js';
import { collect } from '../../core/collections.js';
import type { Seconds } from '../../core/interval.js';
import type { Random } from '../../core/random.js';
import { joinFloats } from '../../core/typed-arrays.js';
import type { Material } from './material.js';
import { Meeting } from './meeting.js';
import { Mix } from './mix.js';
import { fumble, knock, rustle, tones } from './noises.js';
import { amplified, atSpeed, excerpt, type Sound, secondsOf } from './sound.js';
import { canVocalise, vocalise } from './vocalisations.js';

/** Signal-to-noise ratios count from the level of loud speech. */
const CHANNEL: Degradation = degradationSchema.parse([
  { kind: 'reverb', probability: 0.45, rt60: [0.12, 0.7], direct: [0, 20] },
  { kind: 'noise', probability: 0.85, snr: [22, 55], slope: [-6, 0] },
  { kind: 'noise', probability: 0.35, snr: [12, 40], slope: [-12, -7] },
  { kind: 'equaliser', probability: 0.7, db: [2, 7] },
  { kind: 'band', probability: 0.12, low: [150, 350], high: [3300, 4000] },
  { kind: 'band', probability: 0.15, low: [40, 160], high: [4500, 8000] },
  { kind: 'clip', probability: 0.06, headroom: [0, 9] },
]);

/** The track of everything that is not one of the talkers. */
const ROOM = -1;

type Scenario = (material: Material, mix: Mix, random: Random) => void;

const unlabelled = (samples: Float32Array): Sound => ({ samples, labels: [] });

const meeting: Scenario = (material, mix, random) => {
  new Meeting(material, mix, random).hold();
  addIncidents(material, mix, random);
  if (random.chance(0.3)) addCrosstalk(material, mix, random);
  if (random.chance(0.25)) addBackground(material, mix, -random.uniform(14, 38), random);
};

/** Speech as it was recorded, with its own pauses and labels. */
const verbatim: Scenario = (material, mix, random) => {
  for (let time = random.uniform(-2, 1); time < mix.seconds; time += random.logUniform(0.05, 1.5)) {
    const speech = atSpeed(random.pick(material.voices), random.logUniform(0.85, 1.15));
    time = mix.place(speech, 0, time, -random.uniform(0, 6));
  }
  if (random.chance(0.3)) addIncidents(material, mix, random);
};

const noTalk: Scenario = (material, mix, random) => {
  if (random.chance(0.2)) return addIncidents(material, mix, random);
  if (material.backgrounds.length === 0 || random.chance(0.4)) {
    for (let time = 0; time < mix.seconds; )
      time = mix.place(unlabelled(tones(random.uniform(4, 15), random)), 0, time, -random.uniform(0, 6));
    return;
  }
  addBackground(material, mix, 0, random);
  const singer = random.pick(material.voices);
  if (random.chance(0.6) || !canVocalise(singer)) return;
  for (let time = random.uniform(0, 3); time < mix.seconds; time += random.uniform(0.1, 2))
    time = mix.place(vocalise(singer, 'song', random), 0, time, random.uniform(-6, 4));
};

/** Breaths, knocks, coughs and sighs, from none to one a second. */
function addIncidents({ incidents }: Material, mix: Mix, random: Random): void {
  const gap = random.logUniform(1.5, 12);
  for (let time = random.uniform(0, gap); time < mix.seconds; time += random.uniform(0, gap)) {
    const sound =
      incidents.length > 0 && random.chance(0.2)
        ? atSpeed(random.pick(incidents), random.logUniform(0.86, 1.16))
        : unlabelled(random.pick([knock, knock, rustle, fumble])(random));
    mix.place(sound, ROOM, time, -random.uniform(3, 32));
  }
}

/** Someone who is not on a microphone. Only their loudest syllables come through, much like soft laughter. */
function addCrosstalk({ voices }: Material, mix: Mix, random: Random): void {
  mix.place(
    unlabelled(random.pick(voices).samples),
    ROOM,
    random.uniform(-3, mix.seconds - 5),
    -random.uniform(24, 42),
  );
}

function addBackground({ backgrounds }: Material, mix: Mix, decibels: number, random: Random): void {
  if (backgrounds.length === 0) return;
  const background = random.pick(backgrounds);
  const speed = random.logUniform(0.7, 1.4);
  const seconds = Math.min(secondsOf(background), speed * mix.seconds);
  const start = random.uniform(0, secondsOf(background) - seconds);
  const piece = atSpeed(excerpt(background, { start, end: start + seconds }), speed);
  for (let time = 0; time < mix.seconds; ) time = mix.place(piece, ROOM, time, decibels);
}

export interface SceneOptions {
  readonly seconds: Seconds;
  /** The share of scenes in which the speech is left as it was. */
  readonly verbatim: number;
}

const NO_TALK_SHARE = 0.12;
/** Leaves the loudest laugh below full scale. */
const HEADROOM = -26;

export async function composeScene(material: Material, options: SceneOptions, random: Random): Promise<Sound> {
  const mix = new Mix(options.seconds);
  const talk = random.chance(options.verbatim) ? verbatim : meeting;
  (random.chance(NO_TALK_SHARE) ? noTalk : talk)(material, mix, random);
  const { samples, labels } = mix.finish(random);
  const degraded = joinFloats(await collect(degrade([samples], CHANNEL, { level: 1, random })));
  return { samples: amplified(degraded, HEADROOM), labels };
}
