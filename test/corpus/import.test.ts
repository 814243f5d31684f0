import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { corpusImport, corpusLabelMap } from '../../src/commands/corpus-import.js';
import { UsageError } from '../../src/core/errors.js';
import { eafText } from '../../src/corpus/annotations/eaf-writer.js';
import { textGridText } from '../../src/corpus/annotations/textgrid.js';
import { amiRows } from '../../src/corpus/known/ami.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import { hasShared, scratchFolder, shared } from '../support/files.js';
import { brief, folderMaker, tier, wav } from './support.js';

const make = folderMaker();
const cache = scratchFolder();

async function imported(files, options = {}) {
  const folder = make(files);
  const out = join(folder, 'out', 'corpus.csv');
  const result = await corpusImport({ source: folder, out, cache, jobs: 1, ...options });
  const rows = existsSync(out) ? readCorpus(out).rows : [];
  const messages = result.faults
    .map(({ file, line, message }) => `${basename(file)}:${line ?? ''} ${message}`)
    .join('\n');
  return { ...result, folder, out, rows, lines: rows.map(brief(folder)), messages };
}

function video(withSound) {
  const file = join(make(), 'a.mp4');
  const sound = withSound ? ['-f', 'lavfi', '-i', 'anullsrc=r=8000:cl=mono'] : [];
  execFileSync('ffmpeg', [
    '-v',
    'error',
    '-f',
    'lavfi',
    '-i',
    'color=s=16x16:r=2',
    ...sound,
    '-t',
    '5',
    '-c:v',
    'mpeg4',
    file,
  ]);
  return readFileSync(file);
}

describe('media with annotations', () => {
  it('pairs every format by name, maps the labels and lists the rest', async () => {
    const { lines, labels, messages, ok } = await imported({
      ...Object.fromEntries([...'abcdefgh'].map((name) => [`audio/${name}.wav`, wav(5)])),
      'audio/._a.wav': 'resource fork',
      'README.txt': 'About this folder',
      'notes/A.textgrid': textGridText(
        [
          tier('Anna', [
            [1, 2, 'Laugh '],
            [3, 4, 'cough'],
          ]),
          tier('gestures', [[0, 1, 'nod']]),
        ],
        5,
      ),
      'notes/b.txt': '1\t2\thesitation\n3\t4\tBo: Uh,\n',
      'notes/c.en.vtt': 'WEBVTT\n\n00:01.000 --> 00:02.000\n<v Cy>[laughter]\n',
      'notes/d.srt': '1\n00:00:01,000 --> 00:00:02,000\n<i>(CHUCKLES)</i>\n',
      'notes/all.rttm': 'NON-LEX e 1 1 1 <NA> laugh Ed <NA>\nSPEAKER f 1 1 1 <NA> <NA> filler <NA> <NA>\n',
      'notes/g.txt': '',
    });
    expect(lines.sort()).toEqual([
      'audio/a.wav 1-2 laughter Anna',
      'audio/b.wav 1-2 filler',
      'audio/b.wav 3-4 filler Bo',
      'audio/c.wav 1-2 laughter Cy',
      'audio/d.wav 1-2 laughter',
      'audio/e.wav 1-2 laughter Ed',
      'audio/f.wav 1-2 filler',
      'audio/g.wav',
    ]);
    expect(labels.filter((use) => !use.mapped).map((use) => use.text)).toEqual(['cough', 'nod']);
    expect([ok, messages]).toEqual([
      true,
      expect.stringMatching(/^[^\n]*lack of annotations: 1 media file \(audio\/h.wav\)\.$/),
    ]);
  });

  it('names a broken file and spares the others', async () => {
    const { lines, messages, ok } = await imported({
      'a.wav': wav(3),
      'a.txt': '1\t2\tuh\n',
      'b.wav': wav(3),
      'b.txt': '1\t2\tuh\n2\tuh\n',
      'c.srt': '',
    });
    expect([ok, lines]).toEqual([false, ['a.wav 1-2 filler']]);
    expect(messages).toMatch(/b.txt:2 expected an Audacity label.*\nc.srt: found no media/);
  });

  it('keeps namesakes in different folders apart, and counts two formats once', async () => {
    const { lines } = await imported(
      {
        's1/a.wav': wav(3),
        's1/a.txt': '1\t2\tuh\n',
        's1/a.srt': '1\n0:00:01,0 --> 0:00:02,1\nuh\n',
        's2/a.wav': wav(3),
        's2/a.txt': '0\t1\tmhm\n',
      },
      { speakerPattern: '^(\\w+)/' },
    );
    expect(lines).toEqual(['s1/a.wav 1-2 filler s1', 's2/a.wav 0-1 consent s2']);
  });

  it('masks events whose time is not known, unless another tier has it', async () => {
    const talk = tier('words', [
      [0, 2, 'so ((laughs)) yes'],
      [3, 5, 'well, um, no'],
      [6, 7, 'plain talk'],
    ]);
    const { lines } = await imported({
      'a.wav': wav(9),
      'a.TextGrid': textGridText([talk, tier('laughter', [[0.5, 1, 'x']])], 9),
      'b.wav': wav(9),
      'b.txt': '4\t4\tlaugh\n5\t6\tuh\n',
    });
    expect(lines).toEqual(['a.wav 0.5-1 laughter', 'a.wav 3-5 ignore', 'b.wav 2.5-5 ignore', 'b.wav 5-6 filler']);
  });

  it('ties tiers to speakers, channels and faces', async () => {
    const grid = textGridText([tier('A', [[1, 2, 'hihi']]), tier('B', []), tier('comments', [[0, 1, 'noisy']])], 3);
    const tiers = { '*': { speaker: '{file}-{tier}' }, A: { channel: 0, face: '2' }, B: { channel: 1 } };
    const { rows } = await imported(
      { 'call.wav': wav(3, 2), 'call.TextGrid': grid },
      { tiers, labels: { hihi: 'laughter' } },
    );
    expect(rows).toMatchObject([
      { label: 'laughter', speaker: 'call-A', channel: 0, participant: '2' },
      { label: '', speaker: 'call-B', channel: 1 },
    ]);
  });

  it('writes nothing where no text maps, and takes a map that the user changed', async () => {
    const files = { 'a.wav': wav(3), 'a.txt': '1\t2\tL\n2\t3\tum\n' };
    const { um, ...labels } = corpusLabelMap().labels;
    const map = (more) => join(make({ 'map.json': JSON.stringify({ labels: { ...labels, ...more } }) }), 'map.json');
    expect(await imported(files, { map: map({}) })).toMatchObject({ ok: false, lines: [] });
    expect((await imported(files, { map: map({ L: 'laughter' }) })).lines).toEqual(['a.wav 1-2 laughter']);
  });
});

describe('time that was not coded', () => {
  const laughs = tier('events', [
    [1, 2, 'laugh'],
    [4, 5, 'laugh'],
    [7, 8, 'laugh'],
  ]);
  const masked = async (tiers, extent, length, options = {}) => {
    const { rows } = await imported({ 'a.wav': wav(length), 'a.TextGrid': textGridText(tiers, extent) }, options);
    return rows.filter((row) => row.label === 'ignore').map(({ start, end }) => `${start}-${end}`);
  };
  it('is none in a grid that covers the recording', async () => expect(await masked([laughs], 20, 20)).toEqual([]));
  it('follows a short grid', async () => expect(await masked([laughs], 10, 20)).toEqual(['10-20']));
  it('lies outside a "coded" tier', async () =>
    expect(await masked([laughs, tier('coded', [[0.5, 9, 'x']])], 20, 20)).toEqual(['0-0.5', '9-20']));
  it('follows a long lull', async () => expect(await masked([laughs], 60, 60)).toEqual(['8-60']));
  it('is as the user says', async () => {
    expect(await masked([laughs], 60, 60, { coded: 'whole' })).toEqual([]);
    expect(await masked([laughs], 20, 20, { coded: 'annotated' })).toEqual(['0-1', '8-20']);
  });
});

describe("an EAF's linked media", () => {
  const eaf = (soundOrigin, pictureOrigin) =>
    eafText([tier('t', [[1, 2, 'laugh']], { speaker: 'P1' })], {
      media: ['/gone/cam 1.mp4', '/gone/mic.wav'],
      folder: '/gone/x',
    })
      .replace('MIME_TYPE="audio', `TIME_ORIGIN="${soundOrigin}" $&`)
      .replace('MIME_TYPE="video', `TIME_ORIGIN="${pictureOrigin}" $&`);

  it('are found under their own names, on their own clock', async () => {
    const { rows, lines, folder } = await imported({
      'session.eaf': eaf(1500, 1500),
      'm/mic.wav': wav(5),
      'm/cam 1.mp4': video(false),
    });
    expect(lines).toEqual(['m/mic.wav 0-1.5 ignore', 'm/mic.wav 2.5-3.5 laughter P1']);
    expect(rows[1]!.video).toBe(join(folder, 'm/cam 1.mp4'));
  });

  it('are not joined across different clocks', async () => {
    const { rows, lines, messages } = await imported({
      'session.eaf': eaf(1500, 0),
      'mic.wav': wav(5),
      'cam 1.mp4': video(true),
    });
    expect([lines, rows[0]!.video]).toEqual([['cam 1.mp4 1-2 laughter P1'], undefined]);
    expect(messages).toMatch(/mic.wav is not used: its time origin differs/);
  });
});

describe('other layouts', () => {
  it('reads a folder for each class', async () => {
    const { lines, rows } = await imported({ 'train/Laughs/a.wav': wav(0.5), 'test/sigh/a.wav': wav(1.25) });
    expect(lines).toEqual(['test/sigh/a.wav 0-1.25 sigh', 'train/Laughs/a.wav 0-0.5 laughter']);
    expect(rows.map((row) => row.split)).toEqual(['test', 'train']);
  });

  it('reads a table with named columns', async () => {
    const files = { 'sheet.csv': 'Coding\nClip;von;Dauer;Art\nx;1500;250;äh\nlost;1;1;äh\n', 'media/x.wav': wav(2) };
    const { lines, messages } = await imported(files, {
      columns: { file: 'clip', start: 'von', duration: 'Dauer', label: 'art' },
      timeUnit: 'ms',
    });
    expect([lines, messages]).toEqual([
      ['media/x.wav 1.5-1.75 filler'],
      expect.stringMatching(/sheet.csv:4 found no media for "lost"/),
    ]);
  });

  it('takes a row without times for the whole file', async () =>
    expect((await imported({ 'clips.csv': 'file,label\nx.wav,cough\n', 'x.wav': wav(2) })).lines).toEqual([
      'x.wav 0-2 cough',
    ]));
});

it('never replaces a file, and rejects an unknown option', async () => {
  const { folder, out, csv } = await imported({ 'a.wav': wav(3), 'a.txt': '1\t2\tuh\n' });
  const again = (more) => corpusImport({ source: folder, out, cache, ...more });
  expect((await again({})).ok).toBe(true);
  await expect(again({ language: 'de' })).rejects.toThrow(/exists already/);
  await expect(again({ lables: {} })).rejects.toThrow(UsageError);
  expect(readFileSync(out, 'utf8')).toBe(csv);
});

describe('known corpora', () => {
  it('SSPNet', async () => {
    const labels =
      'Sample,original_spk,gender,original_time,type_voc,start_voc,end_voc\nS0001,F01,F,10.5,filler,1.1,1.5,laughter,3,4\nS0002,M02,M,3,,,\n';
    const { lines } = await imported(
      { 'labels.txt': labels, 'data/S0001.wav': '', 'data/S0002.wav': '' },
      { from: 'sspnet' },
    );
    expect(lines).toEqual([
      'data/S0001.wav 1.1-1.5 filler F01',
      'data/S0001.wav 3-4 laughter F01',
      'data/S0002.wav M02',
    ]);
  });

  it('Switchboard', async () => {
    const words = [
      '0 1 [silence]',
      '1 1.5 yeah',
      '1.5 2 um_1',
      '2 3 [laughter-story]',
      '3 4 [laughter]',
      '5 5.5 yeah',
      '7 8 laughter',
    ];
    const files = {
      't/20/2001/sw2001B-ms98-a-word.text': words.map((row) => `sw2001B-ms98-a-0001 ${row}\n`).join(''),
      'sw02001.sph': '',
    };
    const { rows } = await imported(files, { from: 'switchboard' });
    expect(rows.map(({ start, label }) => `${start} ${label}`)).toEqual([
      '1 garbage',
      '1.5 filler',
      '2 ignore',
      '3 laughter',
      '5 consent',
    ]);
    expect(rows[0]).toMatchObject({ channel: 1, conversation: 'sw2001' });
  });

  it('PodcastFillers', async () => {
    const table = `clip_name,label_consolidated_vocab,label_full_vocab,podcast_filename,event_start_inepisode,event_end_inepisode,episode_split_subset
1.wav,None,Agree,A Show_Ep. 1,1.5,2,validation\n2.wav,Uh,Uh,Other,1,2,train\n`;
    const { lines, rows, ok } = await imported(
      { 'metadata/PodcastFillers.csv': table, 'audio/episode_wav/validation/A Show_Ep. 1.wav': '' },
      { from: 'podcastfillers' },
    );
    expect([ok, lines, rows[0]!.split]).toEqual([
      true,
      ['audio/episode_wav/validation/A Show_Ep. 1.wav 1.5-2 consent'],
      'dev',
    ]);
  });

  it('MAHNOB', async () => {
    const sheet = 'Session;Start;End;Type\nS001-001;1,5;2,5;VoicedLaughter\nS001-001;3,5;4,5;PosedLaughter\n';
    const { lines } = await imported(
      { 'annotations.csv': sheet, 'Sessions/1/S001-001_cam.avi': '' },
      { from: 'mahnob' },
    );
    expect(lines).toEqual([
      'Sessions/1/S001-001_cam.avi 1.5-2.5 laughter S001',
      'Sessions/1/S001-001_cam.avi 3.5-4.5 ignore S001',
    ]);
  });

  it('MAHNOB: a first row with a faulty time is no header', async () => {
    const sheet = 'S001-001;soon;2,5;VoicedLaughter\nS001-001;3,5;4,5;VoicedLaughter\n';
    const { faults } = await imported({ 'annotations.csv': sheet, 'S001-001_cam.avi': '' }, { from: 'mahnob' });
    expect(faults).toContainEqual(expect.objectContaining({ severity: 'error', line: 1 }));
  });

  it('TUM AVIC has a map for the general readers', async () =>
    expect(
      (await imported({ 'a.wav': wav(4), 'a.txt': '1\t2\thesitation\n2\t3\tbreath\n' }, { from: 'avic' })).lines,
    ).toEqual(['a.wav 1-2 filler', 'a.wav 2-3 ignore']));
});

describe.skipIf(!hasShared)("AMI's own annotations", () => {
  const annotations = shared('data/annotations/ami');

  it('gives each headset the camera that meetings.xml names', async () => {
    const media = make(
      Object.fromEntries(
        ['audio/ES2004a.Headset-1.wav', 'video/ES2004a.Closeup2.avi', 'video/ES2004a.Closeup4.avi'].map((name) => [
          name,
          '',
        ]),
      ),
    );
    const { rows } = await imported({}, { source: annotations, media, from: 'ami' });
    expect(rows[0]).toMatchObject({
      start: 0,
      end: 1.575,
      label: 'laughter',
      speaker: 'FEE013',
      gender: 'female',
      conversation: 'ES2004',
      video: join(media, 'video/ES2004a.Closeup4.avi'),
    });
  });

  it('finds every backchannel, and masks a laugh without length', () => {
    const rows = amiRows(annotations, 'ES2004a', 'C');
    const acts = readFileSync(join(annotations, 'dialogueActs/ES2004a.C.dialog-act.xml'), 'latin1').match(
      /id\(ami_da_1\)/g,
    )!;
    expect(rows.filter((row) => row.label === 'consent').length).toBeGreaterThanOrEqual(acts.length);
    expect(rows[0]).toEqual({ start: expect.closeTo(314.196), end: expect.closeTo(317.196), label: 'ignore' });
  });
});

it('pairs annotations with every kind of file that detect takes from a folder', async () => {
  const { lines } = await imported({ 'a.wave': wav(3), 'a.txt': '1\t2\tlaughter\n' });
  expect(lines).toEqual(['a.wave 1-2 laughter']);
});
