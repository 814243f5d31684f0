import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { csvText } from '../../src/corpus/csv.js';
import { manifestText, readCorpus } from '../../src/corpus/manifest.js';
import { parseTable } from '../../src/corpus/table.js';
import { parseTime } from '../../src/corpus/time.js';
import { brief, folderMaker } from './support.js';

const make = folderMaker();
const read = (content) => {
  const folder = make({ 'labels.csv': content });
  return readCorpus(folder).rows.map(brief(folder));
};
const HEADER = 'file,start,end,label,speaker\n';

describe('tables as spreadsheets save them', () => {
  const clean = ['clips/a.wav 1.5-83.25 laughter Zoë', 'clips/b.wav Bo'];
  const plain = `${HEADER}clips/a.wav,1.5,83.25,laughter,Zoë\nclips/b.wav,,,,Bo\n`;

  it.each([
    ['plain', plain],
    ['a byte order mark and CRLF', `\ufeff${plain.replaceAll('\n', '\r\n')}`],
    ['CR alone', plain.replaceAll('\n', '\r')],
    ['semicolons and decimal commas', plain.replaceAll(',', ';').replace(/(\d)\./g, '$1,')],
    ['UTF-16 with tabs', Buffer.from(`\ufeff${plain.replaceAll(',', '\t')}`, 'utf16le')],
    ['a title, and empty rows', `Laughs, by file\n,,,,\n${plain.replace('Zoë\n', 'Zoë\n\n,,,,\n')}`],
    [
      'other headings and letter case',
      plain.replace(HEADER, 'File Name, START (s),End_Time,Label,Speaker\n').replace('laughter', 'Laughter '),
    ],
    ['clock times', plain.replace('1.5,83.25', '0:01.5,"0:01:23,25"')],
    ['backslashes', plain.replaceAll('/', '\\')],
    ["R's empty cells", plain.replace(',,,,', ',NA,NA,NA,')],
    ['a row pasted twice', `${plain}clips/a.wav,1.5,83.25,laughter,Zoë\n`],
  ])('%s', (_, content) => expect(read(content)).toEqual(clean));

  it.each([
    [`${HEADER}a.wav,1,5,2,5,laughter,A\n`, /:2: has more cells than the header/],
    [`${HEADER}\n"a\n.wav",1,2,x,A\na.wav,2,1,x,A\n`, /:5: the span is reversed/],
    [`${HEADER}a.wav,2,2,x,A\n`, /:2: the span is empty/],
    [`${HEADER}a.wav,soon,2,x,A\na.wav,,2,x,A\n`, /:2: start is "soon".* 1 more fault/],
    [`${HEADER}a.wav,0.5,"1,234",x,A\n`, /:2: end is "1,234", with another decimal mark/],
    [`${HEADER}a.wav,1,2,"x,A\n`, /:2: a quotation mark is not closed/],
    ['file,start,label\na.wav,1,x\n', /:1: the header has no column "end"/],
    ['file,start,end,label,Label\na.wav,1,2,x,y\n', /two columns are named "label"/],
    ['file,start,end,label,split\na.wav,1,2,x,train\nb.wav,1,2,x,\n', /:3: split is empty/],
    [Buffer.from(`${HEADER}a.wav,1,2,x,Zoë\n`, 'latin1'), /not UTF-8/],
    [HEADER, /no rows/],
  ])('names the cause of fault %#', (content, message) => expect(() => read(content)).toThrow(message));

  it('takes spellings that differ in case for one speaker, and says so', () => {
    const corpus = readCorpus(make({ 'labels.csv': `${HEADER}a,1,2,x,anna\nb,1,2,x,Anna\nc,1,2,x,Anna\n` }));
    expect(corpus.rows.map((row) => row.speaker)).toEqual(['Anna', 'Anna', 'Anna']);
    expect(corpus.notes).toEqual([expect.stringContaining(':2: speaker "anna" is read as "Anna"')]);
  });

  it('refuses a huge file without reading it', () => {
    const folder = make({ 'labels.csv': '' });
    truncateSync(join(folder, 'labels.csv'), 2 ** 30);
    expect(() => readCorpus(folder)).toThrow(/limit of 128 MiB/);
  });
});

it.each([
  ['1,234.5', 1234.5],
  ['1.234,5', 1234.5],
  ['1 234,5', 1234.5],
  ['1:01.64', 61.64],
  ['2.5 s', 2.5],
  ['1e-3', 0.001],
  ['1.234.567', undefined],
  ['1:75', undefined],
  ['0x10', undefined],
])('reads the time %s', (text, seconds) => expect(parseTime(text)).toBe(seconds));

describe('writing', () => {
  it('leaves no formula, and gives every text back', () => {
    const text = fc.string({ unit: fc.constantFrom(...'=+-@\'",; \t\r\na1é') });
    fc.assert(
      fc.property(fc.array(text, { minLength: 1 }), (texts) => {
        const csv = csvText([['id', 'text'], ...texts.map((cell, id) => [id, cell])]);
        for (const cell of Papa.parse<string[]>(csv, { delimiter: ',', newline: '\n' }).data.flat())
          expect(cell).not.toMatch(/^\s*[=+\-@]/);
        const { rows } = parseTable(csv, 'a.csv', { id: ['id'], text: ['text'] }, ['id', 'text']);
        expect(rows.map(({ cells }) => cells.text)).toEqual(texts);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('keeps negative numbers as numbers', () => expect(csvText([[-1.5, '-1.5']])).toBe('-1.5,"\'-1.5"\n'));

  it('writes a manifest that reads back with every column', () => {
    const folder = make();
    const row = {
      file: join(folder, '=a "1",\n.wav'),
      start: 0.1,
      end: 0.3,
      label: '<script>',
      speaker: '@x',
      split: 'dev' as const,
      conversation: 'c',
      language: 'de',
      gender: 'f',
      channel: 0,
      video: join(folder, '../v.mp4'),
      participant: '2',
    };
    writeFileSync(join(folder, 'labels.csv'), manifestText([row], folder));
    expect(readCorpus(folder).rows).toEqual([{ ...row, line: 2 }]);
  });
});
