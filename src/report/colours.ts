import { distinct } from '../core/collections.js';

const USUAL = ['laughter', 'filler', 'consent'];
/** Dark enough to carry white text. */
const PALETTE = ['#d9640a', '#7a4fd1', '#0b8a99', '#c2347a', '#5f7f12', '#2f6fdb', '#94602f', '#b3261e'];

/** The colour of one of some classes of events. The three usual ones always have the same. */
export function classColour(label: string, classes: readonly string[]): string {
  const order = distinct([...USUAL, ...classes, label]);
  return PALETTE[order.indexOf(label) % PALETTE.length]!;
}
