import { basename, dirname, parse, resolve, sep } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { digest } from '../cache/fingerprint.js';
import type { BatchInput } from './inputs.js';

/** Leaves room for endings within the 255 bytes of a file name. */
const MAX_NAME_BYTES = 200;

/** An input's possible names, the plainest first: `call`, `monday_call`, `june_monday_call`, … */
function candidates({ path, files }: BatchInput, sharesStem: boolean): string[] {
  const absolute = resolve(path);
  const own = files[0] === path && !sharesStem ? parse(absolute).name : basename(absolute);
  const folders = dirname(absolute).split(sep).slice(1);
  const names = [own, ...folders.map((_, depth) => [...folders.slice(-depth - 1), own].join('_'))];
  return [
    ...names.filter((name) => name !== '' && Buffer.byteLength(name) <= MAX_NAME_BYTES),
    `${[...own].slice(0, 40).join('')}_${digest(absolute).slice(0, 12)}`,
  ];
}

/** Names that macOS and Windows take for the same. */
export function fold(name: string): string {
  return name.normalize().toLowerCase();
}

/**
 * A name for each input's outputs: its own without the ending, unless that is shared, or `isTaken` by some other
 * recording. Then the ending, or the folders above, set it apart. The order of the inputs has no effect.
 */
export function outputNames(
  inputs: readonly BatchInput[],
  isTaken: (name: string, input: BatchInput) => boolean = () => false,
): string[] {
  const stemOf = ({ path }: BatchInput): string => resolve(dirname(path), parse(path).name);
  const stems = groupBy(inputs, stemOf);
  const choices = inputs.map((input) => ({ input, names: candidates(input, stems.get(stemOf(input))!.length > 1) }));
  for (let changed = choices; changed.length > 0; ) {
    for (const { input, names } of changed) while (names.length > 1 && isTaken(names[0]!, input)) names.shift();
    const shared = [...groupBy(choices, ({ names }) => fold(names[0]!)).values()].filter((group) => group.length > 1);
    changed = shared.flat().filter(({ names }) => names.length > 1);
    for (const { names } of changed) names.shift();
  }
  return choices.map(({ names }) => names[0]!);
}
