// Files that each release wrote must still open, and mean the same. If this fails, mend the code and not the files.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath, packageVersion } from '../../src/core/package.js';
import { classify, corpusCheck, detect, evaluate, readResults } from '../../src/index.js';
import { terminalReport } from '../../src/report/terminal.js';
import { scratchFolder } from '../support/files.js';

const RELEASES = readdirSync(packagePath('test/fixtures'));
const scratch = scratchFolder();
const run = { jobs: 1, cache: { folder: join(scratch, 'cache'), keepFaces: true } };

/** Within 0.005, as builds of the kernels and of ffmpeg's decoders differ by rounding. */
const about = (value) => expect.closeTo(value, 2);
const json = (path) => JSON.parse(readFileSync(path, 'utf8'));

test('this release has its fixtures', () => expect(RELEASES).toContain(packageVersion));

describe.each(RELEASES)('of release %s', (release) => {
  const at = (name) => packagePath('test/fixtures', release, name);
  const corpus = at('corpus.csv');

  test('the corpus has the same classes and parts', async () => {
    const { ok, statistics } = await corpusCheck({ ...run, corpus });
    expect(ok).toBe(true);
    expect(statistics.classes.map(({ label }) => label).sort()).toEqual(['consent', 'filler', 'garbage', 'laughter']);
    for (const { parts } of statistics.classes) expect(parts).toEqual({ train: 1, dev: 1, test: 1 });
  });

  test.each(Object.entries(json(at('scores.json'))))('%s gives the same scores', async (model, stored) => {
    const rows = await classify({ ...run, corpus, model: at(model) });
    expect(rows.map(({ scores }) => scores)).toEqual(
      stored.map((scores) => Object.fromEntries(Object.entries(scores).map(([label, score]) => [label, about(score)]))),
    );
  });

  test('the results open, can be shown, and are what the model scores now', async () => {
    const stored = await readResults(at('results.json'));
    expect(terminalReport(stored)).toContain('Audio+Shape+Appear');
    const { results } = await evaluate({ ...run, corpus, model: at('fused.safetensors') });
    expect(results).toMatchObject(stored.results);
  });

  test('the detector writes the same events, under the same names', async () => {
    const { file, media, events, ...stored } = json(at('events.json'));
    const options = { inputs: [at(file)], model: at('detector.safetensors'), out: join(scratch, release) };
    const [{ files }] = await detect({ ...run, ...options, formats: ['json'] });
    expect(events).not.toEqual([]);
    expect(json(files[0])).toMatchObject({
      ...stored,
      file: at(file),
      media: at(media),
      events: events.map((event) => ({ ...event, score: about(event.score) })),
    });
  });
});
