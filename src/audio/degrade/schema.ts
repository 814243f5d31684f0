import * as z from 'zod';

/** A number within limits, or `[low, high]` to draw it from, evenly and once for each recording. */
function amount(least: number, most: number): z.ZodType<Amount, Amount> {
  const value = z.number().min(least).max(most);
  const range = z.tuple([value, value]).refine(([low, high]) => low <= high, 'A range is [low, high]');
  return z.union([value, range], { error: `Expected a number from ${least} to ${most}, or [low, high]` });
}

export type Amount = number | [number, number];

const probability = z.number().min(0).max(1).default(1).describe('The share of recordings that get this step');
const snr = amount(-60, 120).describe("Decibels by which the recording's RMS level exceeds that of the added sound");

const stepSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('gain'), probability, db: amount(-120, 60).describe('The gain in decibels') }),
  z.strictObject({
    kind: z.literal('noise'),
    probability,
    snr,
    slope: amount(-12, 12).default(0).describe('Decibels an octave: 0 is white, -3 pink, -6 brown'),
  }),
  z.strictObject({
    kind: z.literal('mix'),
    probability,
    snr,
    from: z.string().default('babble').describe('The set of sounds to draw from'),
    count: amount(1, 64).default(1).describe('How many of them play at once, equally loud'),
  }),
  z.strictObject({
    kind: z.literal('reverb'),
    probability,
    rt60: amount(0.01, 10).describe('Seconds in which the reverberation falls by 60 dB'),
    direct: amount(-30, 60).default(0).describe('Decibels by which the direct sound exceeds the reverberation'),
  }),
  z.strictObject({
    kind: z.literal('response'),
    probability,
    from: z.string().default('rooms').describe('The set of impulse responses to draw from'),
  }),
  z
    .strictObject({
      kind: z.literal('band'),
      probability,
      low: amount(0, 8000).default(0).describe('The lower edge in hertz'),
      high: amount(100, 8000).default(8000).describe('The upper edge in hertz'),
    })
    .refine(({ low, high }) => Math.max(...[low].flat()) < Math.min(...[high].flat()), 'low must lie below high'),
  z.strictObject({
    kind: z.literal('equaliser'),
    probability,
    db: amount(0, 40).describe('Each octave is raised or lowered by up to this many decibels'),
  }),
  z.strictObject({
    kind: z.literal('clip'),
    probability,
    headroom: amount(-20, 60).describe("Decibels above the recording's RMS level at which samples are cut off"),
  }),
  z.strictObject({
    kind: z.literal('speed'),
    probability,
    factor: amount(0.5, 2).describe('Above 1 is faster and higher; rounded to hundredths'),
  }),
  z.strictObject({ kind: z.literal('opus'), probability, kbps: amount(5, 256).describe('Kilobits a second') }),
  z.strictObject({
    kind: z.literal('packetLoss'),
    probability,
    rate: amount(0, 1).describe('The share of 20 ms packets that turn to silence'),
    burst: amount(1, 100).default(1).describe('Lost packets come in runs this many times as long as by chance'),
  }),
]);

export const degradationSchema = z.array(stepSchema).describe('Changes to the sound, applied in order');

export type Degradation = z.output<typeof degradationSchema>;
export type DegradationStep = Degradation[number];
