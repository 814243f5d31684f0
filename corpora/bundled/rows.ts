// The sources as rows of corpora: what is trained on, and what is kept apart for counting false events.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Papa from 'papaparse';
import { collect } from '../../src/core/collections.js';
import { SAMPLE_RATE } from '../../src/core/frames.js';
import { joinFloats } from '../../src/core/typed-arrays.js';
import { readAnnotations } from '../../src/corpus/annotations/read.js';
import type { Row } from '../../src/corpus/corpus.js';
import { amiMeetings, amiRows } from '../../src/corpus/known/ami.js';
import { runFfmpeg } from '../../src/media/ffmpeg.js';
import { RAW_SOUND } from '../../src/media/raw.js';
import { readSamples } from '../../src/media/samples.js';
import { labelsWithin } from '../../src/pipeline/synthesis/sound.js';
import { AMI_EXCERPTS, excerptName, type Folders, type SourceName } from './sources.js';

export type NewRow = Omit<Row, 'line'>;

/** The longer pieces of music are left out. */
const LARGEST_MUSIC = 4 * 2 ** 20;
const UNHEARD_EMODB_SPEAKERS = /^(03|08)/;

function filesIn(folder: string, name: RegExp): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths
    .filter((path) => name.test(path))
    .sort()
    .map((path) => join(folder, path));
}

function withoutEvents(files: readonly string[]): NewRow[] {
  return files.map((file) => ({ file, start: 0, end: 0, label: '', speaker: basename(file) }));
}

function emodb(folders: Folders, heldOut: boolean): string[] {
  return filesIn(folders.emodb, /\.wav$/).filter((file) => UNHEARD_EMODB_SPEAKERS.test(basename(file)) === heldOut);
}

function music(folders: Folders, heldOut: boolean): string[] {
  const pieces = filesIn(folders.music, /\.mp3$/).filter((file) => statSync(file).size < LARGEST_MUSIC);
  return pieces.filter((_, index) => (index % 4 === 3) === heldOut);
}

/** Read and acted speech. The commands have few words, and shouting is rare in meetings, so both are thinned. */
export function speechRows(folders: Folders): NewRow[] {
  return withoutEvents([
    ...filesIn(folders.librispeech, /train-clean-100.*\.flac$/),
    ...filesIn(folders.commands, /\.wav$/).filter((_, index) => index % 2 === 0),
    ...emodb(folders, false).filter((file, index) => /Neutral|Sad/.test(file) || index % 4 === 0),
  ]);
}

export function backgroundRows(folders: Folders): NewRow[] {
  return withoutEvents([
    ...music(folders, false),
    ...filesIn(folders.ambience, /(birds|boat|fireplace|night|wind)\.ogg$/),
  ]);
}

/** Sound without events that no model hears in training, by kind. */
export function unheardFiles(folders: Folders): Record<string, string[]> {
  return {
    'read English': filesIn(folders.librispeech, /test-other.*\.flac$/),
    'acted German': emodb(folders, true),
    music: music(folders, true),
    ambience: filesIn(folders.ambience, /(city|rain|storm|train|waves)\.ogg$/),
  };
}

/** Joins the clips that `clips.csv` lists into one file, which is read much faster than they are. */
export async function clipRows(folders: Folders, file: string): Promise<NewRow[]> {
  const list = readFileSync(fileURLToPath(new URL('clips.csv', import.meta.url)), 'utf8');
  const clips = Papa.parse<{ source: SourceName; file: string; label: string }>(list, {
    header: true,
    skipEmptyLines: true,
  });
  const rows: NewRow[] = [];
  async function* bytes(): AsyncGenerator<Uint8Array> {
    let length = 0;
    for (const { source, file: name, label } of clips.data) {
      const samples = joinFloats(await collect(readSamples(join(folders[source], name))));
      const start = length / SAMPLE_RATE;
      length += samples.length;
      rows.push({ file, start, end: length / SAMPLE_RATE, label, speaker: source });
      yield new Uint8Array(samples.buffer);
    }
  }
  const raw = [...RAW_SOUND, '-i', 'pipe:0'];
  await runFfmpeg([...raw, '-c:a', 'pcm_f32le', '-y', `file:${file}`], { name: file, input: bytes() });
  return rows;
}

export function meetingRows(folders: Folders): NewRow[] {
  const meetings = amiMeetings(folders.annotations);
  return AMI_EXCERPTS.flatMap((excerpt) => {
    const { meeting, agent, start, seconds } = excerpt;
    const common = { file: join(folders.ami, excerptName(excerpt)), conversation: meeting.slice(0, -1) };
    return meetings
      .get(meeting)!
      .filter((seat) => agent === 'mix' || seat.agent === agent)
      .flatMap((seat) =>
        labelsWithin(amiRows(folders.annotations, meeting, seat.agent), { start, end: start + seconds })
          .filter((span) => span.end - span.start > 0.01)
          .map((span) => ({ ...span, ...common, speaker: seat.speaker })),
      );
  });
}

/** One person talking freely, with every word timed. */
export async function monologueRows({ aligner }: Folders): Promise<NewRow[]> {
  const rows: NewRow[] = [];
  for (const name of ['acoustic_corpus', 'cold_corpus', 'cold_corpus3']) {
    const { tiers } = await readAnnotations(join(aligner, 'textgrid', `${name}.TextGrid`));
    const common = {
      file: join(aligner, 'wav', `${name}.wav`),
      label: 'filler',
      speaker: 'aligner',
      conversation: 'aligner',
    };
    const fillers = tiers[0]!.annotations.filter(({ label }) => label === 'uh' || label === 'um');
    rows.push(...fillers.map(({ start, end }) => ({ start, end, ...common })));
  }
  return rows;
}
