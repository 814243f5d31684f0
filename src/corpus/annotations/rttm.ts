import { unescape as percentDecoded } from 'node:querystring';
import { groupBy } from '../../core/collections.js';
import { frameRange } from '../../core/frames.js';
import { quoted } from '../../core/wording.js';
import { errorAt } from '../faults.js';
import { linesOf } from '../text-file.js';
import { parseTime, roundTime } from '../time.js';
import { type Annotation, type AnnotationFile, flattened, type Tier } from './tier.js';

const ABSENT = '<NA>';

/**
 * Reads RTTM into a tier for each recording and name. The label is the line's word or subtype (LEXEME, NON-LEX), and
 * otherwise its name field, which holds a speaker, a class, or "class@speaker".
 */
export function parseRttm(text: string, file: string): AnnotationFile {
  const entries = linesOf(text).flatMap((content, index) => {
    if (/^\s*($|;|#|SPKR-INFO\s)/.test(content)) return [];
    const entry = parseLine(content, index + 1);
    if (entry) return entry;
    const fields = 'type, file, channel, start, duration, word, subtype, name';
    throw errorAt(file, index + 1, `expected RTTM fields (${fields}), but found ${quoted(content)}.`);
  });
  const groups = groupBy(entries, ({ recording, speaker, annotation }) =>
    JSON.stringify([recording, speaker, speaker ?? annotation.label]),
  );
  const tiers = [...groups.values()].map((group) => {
    const { recording, speaker, annotation } = group[0]!;
    return {
      name: speaker ?? annotation.label,
      speaker,
      recording,
      annotations: group.map(({ annotation }) => annotation),
    };
  });
  return { tiers };
}

function parseLine(
  content: string,
  line: number,
): { recording: string; speaker?: string; annotation: Annotation } | undefined {
  const fields = content.trim().split(/\s+/);
  const [type, recording, , from, length, word, subtype, name] = fields.map((field) => (field === ABSENT ? '' : field));
  const [start, duration] = [parseTime(from ?? ''), parseTime(length ?? '')];
  if (name === undefined || fields.length > 10 || start === undefined || duration === undefined) return undefined;
  const spoken = type === 'NON-LEX' ? subtype || word : word || subtype;
  const [label, speaker] = type === 'NOSCORE' ? ['ignore'] : spoken ? [spoken, name] : name.split('@');
  return {
    recording: percentDecoded(recording!),
    speaker: speaker ? percentDecoded(speaker) : undefined,
    annotation: { start, end: roundTime(start + duration), label: percentDecoded(label!), line },
  };
}

/**
 * SPEAKER lines, the only type that diarisation tools read, named "class" or "class@speaker". Fields end at white space,
 * so that is percent-encoded.
 */
export function rttmText(tiers: readonly Tier[], recording: string): string {
  const field = (text: string): string => text.replace(/[\s%@<"\p{Cc}]|^[=+-]/gu, percentEncoded) || ABSENT;
  return flattened(tiers)
    .map((item) => {
      const { from, to } = frameRange(item, 1000);
      const times = `${(from / 1000).toFixed(3)} ${((to - from) / 1000).toFixed(3)}`;
      const name = field(item.label) + (item.speaker ? `@${field(item.speaker)}` : '');
      return `SPEAKER ${field(recording)} 1 ${times} ${ABSENT} ${ABSENT} ${name} ${ABSENT} ${ABSENT}\n`;
    })
    .join('');
}

function percentEncoded(character: string): string {
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}
