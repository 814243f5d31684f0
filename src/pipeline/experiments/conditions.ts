// The faults of a recorded call that the sweep tries, each from mild to severe.
import type * as z from 'zod';
import type { degradationSchema } from '../../audio/degrade/schema.js';
import { frameAt, PICTURE_RATE } from '../../core/frames.js';
import type { PictureFaults } from '../features/picture-faults.js';

type Fault =
  | { readonly sound: (level: number) => z.input<typeof degradationSchema>[number] }
  | { readonly picture: (level: number) => Omit<PictureFaults, 'keys'> };

export type Condition = Fault & {
  readonly title: string;
  readonly unit: string;
  /** Null stands for the recordings as they are. */
  readonly levels: readonly (number | null)[];
};

const SNRS = [null, 20, 10, 5, 0, -5, -10];
const BABBLE_VOICES = 6;

export const CONDITIONS = {
  white: { title: 'White noise', unit: 'SNR, dB', levels: SNRS, sound: (snr) => ({ kind: 'noise', snr }) },
  babble: {
    title: 'Babble',
    unit: 'SNR, dB',
    levels: SNRS,
    sound: (snr) => ({ kind: 'mix', snr, count: BABBLE_VOICES }),
  },
  reverb: {
    title: 'Reverberation',
    unit: 'RT60, s',
    levels: [null, 0.25, 0.5, 1, 2],
    sound: (rt60) => ({ kind: 'reverb', rt60 }),
  },
  opus: {
    title: 'Opus bit rate',
    unit: 'kbit/s',
    levels: [null, 24, 12, 6],
    sound: (kbps) => ({ kind: 'opus', kbps }),
  },
  packets: {
    title: 'Packet loss',
    unit: 'Packets lost, %',
    levels: [null, 5, 10, 20, 40],
    sound: (percent) => ({ kind: 'packetLoss', rate: percent / 100 }),
  },
  faces: {
    title: 'Lost face frames',
    unit: 'Frames lost, %',
    levels: [null, 10, 25, 50, 75, 100],
    picture: (percent) => ({ lost: percent / 100 }),
  },
  offset: {
    title: 'Sound-picture offset',
    unit: 'Picture late by, ms',
    levels: [-320, -160, -80, -40, 0, 40, 80, 160, 320],
    picture: (ms) => ({ lag: frameAt(ms / 1000, PICTURE_RATE) }),
  },
} as const satisfies Record<string, Condition>;

export type ConditionName = keyof typeof CONDITIONS;
export const CONDITION_NAMES = Object.keys(CONDITIONS) as ConditionName[];
