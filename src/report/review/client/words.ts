import type { Seconds } from '../../../core/interval.js';

/** m:ss, or h:mm:ss, with some decimals. */
export function clock(time: Seconds, decimals = 0): string {
  const text = new Date(Math.round(time * 1000)).toISOString();
  const hours = Math.floor(time / 3600);
  const rest = text.slice(14, decimals > 0 ? 20 + decimals : 19);
  return hours > 0 ? `${hours}:${rest}` : rest.replace(/^0/, '');
}

/** A file's name without its ending. */
export function stemOf(name: string): string {
  return name.replace(/(?<=.)\.[^.]*$/, '');
}
