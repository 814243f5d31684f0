import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { corpusOf } from '../../src/corpus/corpus.js';
import { scratchFolder } from '../support/files.js';

/** Gives a function that writes `{path: content}` into a new folder and returns that folder. */
export function folderMaker() {
  const root = scratchFolder();
  return (files = {}) => {
    const folder = mkdtempSync(join(root, 'case-'));
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return folder;
  };
}

let serial = 0;

/** An 8 kHz WAV file whose content differs from every other's. */
export function wav(seconds, channels = 1) {
  const size = Math.round(seconds * 8000) * channels * 2;
  const bytes = Buffer.alloc(44 + size);
  bytes.write('RIFF....WAVEfmt ');
  bytes.writeUInt32LE(36 + size, 4);
  for (const [index, word] of [16, 1 | (channels << 16), 8000, 16000 * channels, (2 * channels) | (16 << 16)].entries())
    bytes.writeUInt32LE(word, 16 + 4 * index);
  bytes.write('data', 36);
  bytes.writeUInt32LE(size, 40);
  bytes.writeUInt16LE(++serial, 44);
  return bytes;
}

export const corpusFrom = (rows) =>
  corpusOf(
    'corpus.csv',
    rows.map((row, index) => ({ file: '/a.wav', start: 0, end: 1, speaker: '', ...row, line: index + 2 })),
  );

/** A row on one line: its file, span, label and speaker. */
export const brief = (folder) => (row) =>
  [relative(folder, row.file), row.label && `${row.start}-${row.end}`, row.label, row.speaker]
    .filter(Boolean)
    .join(' ');

export const tier = (name, spans, more = {}) => ({
  name,
  annotations: spans.map(([start, end, label]) => ({ start, end, label })),
  ...more,
});
