import { distinct } from '../../core/collections.js';
import { quoted } from '../../core/wording.js';
import type { Draft } from '../import/drafts.js';
import { soundAndPicture } from '../import/files.js';
import { noteAbsentMedia, type Source, soleFile } from '../import/source.js';
import { TABLE_ENDING } from '../import/table.js';
import { readCells } from '../table.js';
import { parseTime } from '../time.js';

/** Reads an annotation sheet saved as CSV: recording, start and end, then perhaps a category in some later column. */
export function readMahnob(source: Source): Draft[] {
  const path = soleFile(source, TABLE_ENDING, 'annotation sheet saved as CSV');
  const absent: string[] = [];
  let pastHeader = false;
  const drafts = readCells(path).flatMap(({ line, cells }) => {
    const [name = '', from = '', to = '', ...rest] = cells.map((cell) => cell.trim());
    const [start, end] = [parseTime(from), parseTime(to)];
    // The camera's sound is on the clock of its picture; that of the lapel microphone need not be.
    const media = [`${name}_cam`, name].flatMap((stem) => source.index.mediaNamed(stem));
    if (start === undefined || end === undefined) {
      const message = `expected a recording, a start and an end, but found ${quoted(cells.join(','))}.`;
      if (pastHeader || media.length > 0) source.faults.push({ severity: 'error', file: path, line, message });
      return [];
    }
    pastHeader = true;
    if (media.length === 0) {
      absent.push(name);
      return [];
    }
    const texts = rest.filter((cell) => cell && parseTime(cell) === undefined);
    const label = texts.find((text) => source.classOf(text) !== undefined) ?? texts[0] ?? 'laughter';
    const stream = { ...soundAndPicture(media), speaker: name.split('-')[0]! };
    return { stream, source: path, annotations: [{ start, end, label, line }] };
  });
  noteAbsentMedia(source, distinct(absent));
  return drafts;
}
