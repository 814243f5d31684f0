import { quoted } from '../../core/wording.js';
import { errorAt } from '../faults.js';
import { linesOf } from '../text-file.js';
import { parseTime } from '../time.js';
import { type AnnotationFile, flattened, type Tier, withSpeakerPrefix } from './tier.js';

/** Reads a label track: start, end and text, between tabs. A line that begins with a backslash gives frequencies. */
export function parseAudacity(text: string, file: string): AnnotationFile {
  const annotations = linesOf(text).flatMap((content, index) => {
    if (content.trim() === '' || content.startsWith('\\')) return [];
    const [from = '', to = '', ...words] = content.split(content.includes('\t') ? '\t' : / +/);
    const [start, end] = [parseTime(from), parseTime(to)];
    if (start === undefined || end === undefined)
      throw errorAt(file, index + 1, `expected an Audacity label (start, end, text), but found ${quoted(content)}.`);
    return { start, end, label: words.filter(Boolean).join(' '), line: index + 1 };
  });
  return { tiers: [{ name: '', annotations }] };
}

/** The format has no escapes, so tabs and line ends in a label become spaces. */
export function audacityText(tiers: readonly Tier[]): string {
  return flattened(tiers)
    .map(
      (item) =>
        `${item.start.toFixed(6)}\t${item.end.toFixed(6)}\t${withSpeakerPrefix(item).replace(/[\t\r\n]/g, ' ')}\n`,
    )
    .join('');
}
