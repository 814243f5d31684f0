import type { Random } from '../../core/random.js';
import { blockByBlock, type Effect } from './effect.js';

/** 20 ms, as in most calls. */
const PACKET = 320;
/** Samples over which the sound fades at the edges of a loss, as a receiver avoids a click. */
const FADE = 32;

export function amplify(gain: number): Effect {
  return blockByBlock((samples) => {
    for (let n = 0; n < samples.length; n++) samples[n]! *= gain;
  });
}

export function clip(limit: number): Effect {
  return blockByBlock((samples) => {
    for (let n = 0; n < samples.length; n++) {
      if (Math.abs(samples[n]!) > limit) samples[n] = Math.sign(samples[n]!) * limit;
    }
  });
}

/** Silences a share of the packets. A packet's fate is drawn afresh one time in `burst`, and else repeats the last. */
export function losePackets(rate: number, burst: number, random: Random): Effect {
  let isLost = random.uniform() < rate;
  let left = PACKET;
  let fade = isLost ? 0 : FADE;
  return blockByBlock((samples) => {
    for (let from = 0; from < samples.length; ) {
      const to = Math.min(samples.length, from + left);
      let n = from;
      for (; n < to && fade !== (isLost ? 0 : FADE); n++) {
        fade += isLost ? -1 : 1;
        samples[n]! *= fade / FADE;
      }
      if (isLost) samples.fill(0, n, to);
      left -= to - from;
      from = to;
      if (left > 0) break;
      left = PACKET;
      if (random.uniform() < 1 / burst) isLost = random.uniform() < rate;
    }
  });
}
