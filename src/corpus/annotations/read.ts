import { extname } from 'node:path';
import { errorAt } from '../faults.js';
import { readText } from '../text-file.js';
import { parseAudacity } from './audacity.js';
import { parseCsv } from './csv.js';
import { parseEaf } from './eaf.js';
import { parseRttm } from './rttm.js';
import { parseSrt, parseWebVtt } from './subtitles.js';
import { parseTextGrid } from './textgrid.js';
import type { AnnotationFile } from './tier.js';

const PARSERS = new Map([
  ['.eaf', parseEaf],
  ['.textgrid', parseTextGrid],
  ['.txt', parseAudacity],
  ['.csv', parseCsv],
  ['.rttm', parseRttm],
  ['.vtt', parseWebVtt],
  ['.srt', parseSrt],
]);

/** The endings of annotation files, in lower case. Formats that say more about an event come first. */
export const ANNOTATION_ENDINGS = [...PARSERS.keys()];

/** Reads an annotation file in the format of its ending. */
export function readAnnotations(path: string): AnnotationFile {
  const parse = PARSERS.get(extname(path).toLowerCase());
  if (!parse)
    throw errorAt(path, undefined, `is not an annotation file. Their endings are ${ANNOTATION_ENDINGS.join(', ')}.`);
  return parse(readText(path), path);
}
