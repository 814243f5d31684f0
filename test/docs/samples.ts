// The files that the manual's examples take for granted, all synthetic.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eafText } from '../../src/corpus/annotations/eaf-writer.js';
import { textGridText } from '../../src/corpus/annotations/textgrid.js';
import { csvText } from '../../src/corpus/csv.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import { generateDemoCorpus } from '../../src/pipeline/demo/corpus.js';

const COLUMNS = ['file', 'start', 'end', 'label', 'speaker'];

export async function writeSamples(folder) {
  const drawn = join(folder, 'drawn');
  const { recordings } = readCorpus(await generateDemoCorpus(drawn, { speakers: 3, segmentsPerClass: 1 }));
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const cells = (file, rows) => rows.map(({ start, end, label, speaker }) => [file, start, end, label, speaker]);

  mkdirSync(join(folder, 'recordings'));
  const table = recordings.flatMap(({ file, rows }, index) => {
    const stem = `recordings/talk${index}`;
    copyFileSync(file, join(folder, `${stem}.mp4`));
    write(`${stem}.TextGrid`, textGridText([{ name: rows[0].speaker, annotations: rows }], rows.at(-1).end));
    return cells(`${stem}.mp4`, rows);
  });
  write('corpus.csv', csvText([COLUMNS, ...table]));
  write('second.csv', csvText([COLUMNS, ...table.slice(1)]));
  write('sheet.csv', csvText([['clip', 'from', 'to', 'type', 'speaker'], ...table]));

  // The call is its first recording three times over, so that it has enough labels to adapt a model to.
  const [{ file, rows }] = recordings;
  const period = Math.ceil(rows.at(-1).end);
  const ffmpeg = (...args) => execFileSync('ffmpeg', ['-loglevel', 'error', ...args], { cwd: folder });
  write('turns.txt', `file '${file}'\nduration ${period}\n`.repeat(3));
  ffmpeg('-f', 'concat', '-safe', '0', '-i', 'turns.txt', '-c', 'copy', 'call.mp4');
  ffmpeg('-i', 'call.mp4', 'call.wav');
  const labels = [0, period, 2 * period].flatMap((offset) =>
    rows.map((row) => ({ ...row, start: row.start + offset, end: row.end + offset })),
  );
  write('call.reviewed.csv', csvText([COLUMNS, ...cells('call.mp4', labels)]));
  write('call.eaf', eafText([{ name: 'notes', annotations: labels }], { media: [join(folder, 'call.mp4')], folder }));
}
