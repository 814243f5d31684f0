import { basename } from 'node:path';
import { quoted } from '../../core/wording.js';
import type { Annotation } from '../annotations/tier.js';
import { errorAt } from '../faults.js';
import type { Draft } from '../import/drafts.js';
import { noteAbsentMedia, type Source } from '../import/source.js';
import { linesOf, readText } from '../text-file.js';
import { parseTime } from '../time.js';
import { markLoneWords, withFewerWords } from './words.js';

/** Reads the ms98 word alignments with the two-channel audio. They do not say who the callers are. */
export function readSwitchboard(source: Source): Draft[] {
  const sides = source.index.files.flatMap((path) => {
    const [, call, side] = /^sw(\d{4})([AB])-ms98-a-word\.text$/.exec(basename(path)) ?? [];
    return call ? { path, call, side } : [];
  });
  if (sides.length === 0) throw errorAt(source.path, undefined, 'holds no files like sw2001A-ms98-a-word.text.');
  const absent: string[] = [];
  const drafts = sides.flatMap(({ path, call, side }) => {
    const [file] = [`sw0${call}`, `sw${call}`].flatMap((name) => source.index.mediaNamed(name));
    if (!file) {
      absent.push(`sw0${call}.sph ${side}`);
      return [];
    }
    const stream = { file, channel: side === 'A' ? 0 : 1, speaker: '', conversation: `sw${call}` };
    return { stream, source: path, annotations: withFewerWords(markLoneWords(readWords(path)), source.classOf) };
  });
  noteAbsentMedia(source, absent);
  return drafts;
}

function readWords(path: string): Annotation[] {
  return linesOf(readText(path)).flatMap((content, index) => {
    if (content.trim() === '') return [];
    const [, from = '', to = '', token] = content.trim().split(/\s+/);
    const [start, end] = [parseTime(from), parseTime(to)];
    if (start === undefined || end === undefined || !token)
      throw errorAt(path, index + 1, `expected an utterance id, start, end and word, but found ${quoted(content)}.`);
    // "_1" marks another pronunciation of the same word.
    return token === '[silence]' ? [] : { start, end, label: token.replace(/_\d$/, ''), line: index + 1 };
  });
}
