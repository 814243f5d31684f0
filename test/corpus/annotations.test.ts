import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/core/errors.js';
import { Random } from '../../src/core/random.js';
import { audacityText, parseAudacity } from '../../src/corpus/annotations/audacity.js';
import { parseCsv } from '../../src/corpus/annotations/csv.js';
import { parseEaf } from '../../src/corpus/annotations/eaf.js';
import { eafText, eafWithTiers } from '../../src/corpus/annotations/eaf-writer.js';
import { readAnnotations } from '../../src/corpus/annotations/read.js';
import { parseRttm, rttmText } from '../../src/corpus/annotations/rttm.js';
import { parseSrt, parseWebVtt, webVttText } from '../../src/corpus/annotations/subtitles.js';
import { parseTextGrid, textGridText } from '../../src/corpus/annotations/textgrid.js';
import { flattened } from '../../src/corpus/annotations/tier.js';
import { csvText } from '../../src/corpus/csv.js';
import { hasShared, shared } from '../support/files.js';
import { folderMaker, tier } from './support.js';

const make = folderMaker();
const hasPraat = spawnSync('praat', ['--version']).status === 0;

const prefixed = (item) => ({ ...item, speaker: undefined, label: `${item.speaker}: ${item.label}` });
/** SRT has no escapes, so it cannot hold markup or an empty line. The product only reads it. */
const subtitled = (item) => ({
  ...prefixed(item),
  label: prefixed(item)
    .label.replace(/[<>{]/g, '')
    .replace(/\s*\n\s*/g, '\n')
    .trim(),
});
const srtTime = (time) =>
  `${Math.floor(time / 3600)}${new Date(Math.round(1000 * time)).toISOString().slice(13, 23).replace('.', ',')}`;
const srtText = (tiers) =>
  flattened(tiers)
    .map((item, index) => `${index + 1}\n${srtTime(item.start)} --> ${srtTime(item.end)}\n${subtitled(item).label}\n\n`)
    .join('');

/** Each format, with what becomes of an annotation in it. */
const FORMATS = {
  TextGrid: {
    write: (tiers) => textGridText(tiers, 10),
    parse: parseTextGrid,
    kept: (item) => ({ ...item, speaker: undefined }),
  },
  EAF: {
    write: (tiers) => eafText(tiers, { media: ['/m/a.wav'], folder: '/m' }),
    parse: parseEaf,
    kept: (item) => item,
  },
  WebVTT: { write: webVttText, parse: parseWebVtt, kept: (item) => item },
  RTTM: { write: (tiers) => rttmText(tiers, 'a call'), parse: parseRttm, kept: (item) => item },
  SRT: { write: srtText, parse: parseSrt, kept: subtitled },
  Audacity: {
    write: audacityText,
    parse: parseAudacity,
    kept: (item) => ({ ...prefixed(item), label: prefixed(item).label.replace(/[\t\n]/g, ' ') }),
  },
};

const PIECES = [
  '"',
  "'",
  '\n',
  '\n\n',
  ' ',
  '\t',
  '<script>',
  '<i>',
  '=',
  '-->',
  '&amp;',
  '%20',
  '@',
  '<NA>',
  '{\\an8}',
  '!',
  '[1]',
  '7',
  'é',
  '😂',
  ']]>',
];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 }).filter((value) => value.trim() !== '');
const annotation = fc
  .tuple(fc.oneof(fc.nat(3000), fc.nat(400_000_000)), fc.integer({ min: 1, max: 3000 }), text)
  .map(([start, length, label]) => ({ start: start / 1000, end: (start + length) / 1000, label }));
const someTiers = fc.array(
  fc.record({ name: text, speaker: text, annotations: fc.array(annotation, { maxLength: 5 }) }),
  { maxLength: 3 },
);
const canonical = (items) =>
  items.map(({ start, end, label, speaker }) => JSON.stringify([start, end, label, speaker])).sort();

describe.each(Object.entries(FORMATS))('%s', (_, { write, parse, kept }) => {
  it('gives back what was written', () =>
    fc.assert(
      fc.property(someTiers, (tiers) => {
        expect(canonical(flattened(parse(write(tiers), 'file').tiers))).toEqual(canonical(flattened(tiers).map(kept)));
      }),
      { seed: 1, numRuns: 150 },
    ));
});

const SAMPLE = [
  tier(
    'Anna',
    [
      [0.5, 1.5, 'say "hi"\n<script>'],
      [1, 2, '=1+1 é😂'],
    ],
    { speaker: 'Anna' },
  ),
  tier('Bo', []),
];

const REFERRING = `<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><!-- kept 😂 -->
<HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/calls/a.wav" RELATIVE_MEDIA_URL="./a.wav" TIME_ORIGIN="2000"/>
<PROPERTY NAME="lastUsedAnnotationId">9</PROPERTY></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="1000"/><TIME_SLOT TIME_SLOT_ID="ts2"/><TIME_SLOT TIME_SLOT_ID="ts3" TIME_VALUE="4000"/></TIME_ORDER>
<TIER TIER_ID="type" PARENT_REF="parts">
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a6" ANNOTATION_REF="a3" PREVIOUS_ANNOTATION="a5"><ANNOTATION_VALUE>second</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a5" ANNOTATION_REF="a3"><ANNOTATION_VALUE>first</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>
<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a4" ANNOTATION_REF="a2"><ANNOTATION_VALUE>only</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="Anna" PARTICIPANT="P1">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts3"><ANNOTATION_VALUE>turn</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="parts" PARENT_REF="Anna">
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2"><ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION></ANNOTATION>
<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a3" TIME_SLOT_REF1="ts2" TIME_SLOT_REF2="ts3"><ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>`;

it.each([
  ...Object.entries(FORMATS).map(([name, { write, parse }]) => ({ name, parse, sample: write(SAMPLE) })),
  { name: 'EAF with references', parse: parseEaf, sample: REFERRING },
  {
    name: 'CSV',
    parse: parseCsv,
    sample: csvText([
      ['start', 'end', 'label'],
      [1, 2, 'a "b"'],
      ['0:03.5', 4, '=c'],
    ]),
  },
])('damaged $name gives finite times or one clear line', ({ name, parse, sample }) => {
  const random = new Random(name);
  for (let run = 0; run < 400; run++) {
    const [at, from] = [random.integer(sample.length), random.integer(sample.length)];
    const insert = random.pick([
      ...PIECES,
      '',
      '\0',
      '1e999',
      '-',
      '99999999999',
      '&#999999;',
      sample.slice(from, from + 40),
    ]);
    const damaged = sample.slice(0, at) + insert + sample.slice(at + random.pick([0, 1, 5, 50, 5000]));
    let times: number[] = [];
    try {
      times = flattened(parse(damaged, 'file').tiers).flatMap(({ start, end }) => [start, end]);
    } catch (error) {
      expect(error, damaged).toBeInstanceOf(InputError);
      expect((error as Error).message).toMatch(/^file:[^\n]{10,300}$/);
    }
    expect(times.every(Number.isFinite), damaged).toBe(true);
  }
});

describe('EAF', () => {
  it('times reference tiers and unaligned slots by their parents', () => {
    const { tiers, media } = parseEaf(REFERRING, 'file');
    expect(tiers[0]).toMatchObject(
      tier(
        'type',
        [
          [3.25, 4, 'second'],
          [2.5, 3.25, 'first'],
          [1, 2.5, 'only'],
        ],
        { speaker: 'P1' },
      ),
    );
    expect(media![0]).toMatchObject({ origin: 2, paths: expect.arrayContaining(['./a.wav']) });
  });

  it("adds tiers to a copy on the document's clock, and keeps the rest", () => {
    const folder = make({ 'a.eaf': REFERRING });
    const copy = eafWithTiers(
      join(folder, 'a.eaf'),
      [
        tier('Anna', [
          [1, 1.5, 'early'],
          [2.5, 3, 'laughter'],
        ]),
      ],
      { folder: join(folder, 'out') },
    );
    expect(parseEaf(copy, 'copy').tiers.at(-1)).toMatchObject(tier('Anna (2)', [[0.5, 1, 'laughter']]));
    expect(copy).toContain(REFERRING.slice(REFERRING.indexOf('<TIER '), REFERRING.lastIndexOf('\n')));
    for (const part of [
      '<!-- kept 😂 -->',
      'RELATIVE_MEDIA_URL="../a.wav"',
      'ANNOTATION_ID="a10" TIME_SLOT_REF1="ts4"',
      'lastUsedAnnotationId">10<',
    ])
      expect(copy).toContain(part);
  });

  it.each([
    ['entities', '<!DOCTYPE a [<!ENTITY x "y">]><ANNOTATION_DOCUMENT>&x;</ANNOTATION_DOCUMENT>'],
    ['deep nesting', '<a>'.repeat(100_000)],
  ])('refuses %s', (_, xml) => expect(() => parseEaf(xml, 'file')).toThrow(InputError));
});

it('reads the word and subtype fields of RTTM', () => {
  const rttm = ';; note\nNON-LEX a 1 1.1 0.2 <NA> laugh Bo <NA>\nLEXEME a 1 2 0.5 uh fp Bo <NA>\n';
  expect(parseRttm(rttm, 'file').tiers).toMatchObject([
    tier(
      'Bo',
      [
        [1.1, 1.3, 'laugh'],
        [2, 2.5, 'uh'],
      ],
      { speaker: 'Bo' },
    ),
  ]);
});

it.skipIf(!hasPraat)('writes a TextGrid that Praat opens, and reads what Praat saves', () => {
  const script = `Read from file: "a.TextGrid"
tiers = Get number of tiers
first$ = Get label of interval: 1, 2
second$ = Get label of interval: 2, 2
writeInfoLine: tiers, "|", first$, "|", second$
Save as text file: "long.TextGrid"
Save as short text file: "short.TextGrid"
Read from file: "empty.TextGrid"`;
  const folder = make({ 'a.TextGrid': textGridText(SAMPLE, 3), 'empty.TextGrid': textGridText([], 0) });
  writeFileSync(join(folder, 'open.praat'), script);
  const { status, stdout } = spawnSync('praat', ['--no-pref-files', '--run', join(folder, 'open.praat')], {
    encoding: 'utf8',
    env: { ...process.env, HOME: folder },
  });
  expect([status, stdout]).toEqual([0, '3|say "hi"\n<script>|=1+1 é😂\n']);
  expect(readFileSync(join(folder, 'long.TextGrid')).toString('hex', 0, 2)).toBe('feff');
  for (const name of ['long', 'short'])
    expect(flattened(readAnnotations(join(folder, `${name}.TextGrid`)).tiers)).toMatchObject(SAMPLE[0]!.annotations);
});

describe.skipIf(!hasShared)('files as their tools saved them', () => {
  const read = (name) => readAnnotations(shared('data/annotations', name));
  const occurrences = (name, pattern) => readFileSync(shared('data/annotations', name), 'utf8').match(pattern)!.length;

  it.each([
    ['textgrid-long.TextGrid', /text = "[^"]/g],
    ['textgrid-long-from-elan.TextGrid', /text = "[^"]/g],
    ['textgrid-conversation-es.TextGrid', /text = "[^"]/g],
    ['elan-multitier.eaf', /<ALIGNABLE_ANNOTATION/g],
    ['ami-debug.rttm', /^SPEAKER/gm],
    ['captions.vtt', /-->/g],
    ['captions.srt', /-->/g],
  ])('%s loses no annotation', (name, pattern) =>
    expect(flattened(read(name).tiers)).toHaveLength(occurrences(name, pattern)),
  );

  it('reads the short form and UTF-16 alike', () => {
    const labels = (name) => read(name).tiers.map(({ annotations }) => annotations.map(({ label }) => label));
    expect(labels('textgrid-short-crlf.TextGrid')).toEqual(labels('textgrid-long-utf16be.TextGrid'));
    expect(labels('textgrid-short-crlf.TextGrid')[0]!.slice(0, 4)).toEqual(['m', 'ə', 'r', 'i']);
  });
});
