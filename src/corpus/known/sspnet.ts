import { quoted } from '../../core/wording.js';
import type { Annotation } from '../annotations/tier.js';
import { errorAt } from '../faults.js';
import type { Draft } from '../import/drafts.js';
import { noteAbsentMedia, type Source, soleFile } from '../import/source.js';
import { readCells } from '../table.js';
import { parseTime } from '../time.js';

/** Reads labels.txt: after a header, each clip's name, speaker, gender and time of origin, then type, start, end triples. */
export function readSspnet(source: Source): Draft[] {
  const path = soleFile(source, /[/\\]labels\.txt$/i, 'labels.txt');
  const absent: string[] = [];
  const drafts = readCells(path).flatMap(({ line, cells }, index) => {
    const [name = '', speaker = '', gender, , ...triples] = cells.map((cell) => cell.trim());
    const [file] = source.index.mediaNamed(name);
    if (file)
      return {
        stream: { file, speaker, gender: gender || undefined },
        source: path,
        annotations: eventsOf(triples, path, line),
      };
    if (index > 0) absent.push(`${name}.wav`);
    return [];
  });
  noteAbsentMedia(source, absent);
  return drafts;
}

function eventsOf(cells: readonly string[], path: string, line: number): Annotation[] {
  const events: Annotation[] = [];
  for (let place = 0; place < cells.length; place += 3) {
    const [label = '', from = '', to = ''] = cells.slice(place);
    if (!label && !from && !to) continue;
    const [start, end] = [parseTime(from), parseTime(to)];
    if (start === undefined || end === undefined)
      throw errorAt(
        path,
        line,
        `expected a type, a start and an end, but found ${quoted([label, from, to].join(','))}.`,
      );
    events.push({ start, end, label, line });
  }
  return events;
}
