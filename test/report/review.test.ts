import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parseTextGrid } from '../../src/corpus/annotations/textgrid.js';
import { readCorpus } from '../../src/corpus/manifest.js';
import { reviewPage } from '../../src/report/review/page.js';
import { nameParticipants } from '../../src/video/tracks.js';
import { scratchFolder } from '../support/files.js';
import { detectionOf, event, makeMedia, pointOf, voiceOf } from './detections.js';

const executablePath = spawnSync('sh', ['-c', 'command -v chromium || command -v chromium-browser'], {
  encoding: 'utf8',
}).stdout.trim();
const folder = scratchFolder();
const EVENTS = [event(1, 1.5, 'laughter', 'P1', 'P2'), event(3, 3.4, 'filler', 'P2'), event(6, 6.5, 'consent')];
const SHOWN = { P1: [0, 10], P2: [0, 5], P3: [5, 10] };

describe.skipIf(!executablePath)('the review page in Chromium', () => {
  const media = join(folder, `=it's "a" #call <script> 100%.mp4`);
  const problems = [];
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    makeMedia(media);
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.on('pageerror', (error) => problems.push(error));
    page.on('request', (request) => /^(file|data|blob):/.test(request.url()) || problems.push(request.url()));
  });
  afterAll(async () => {
    await browser.close();
    expect(problems).toEqual([]);
  });

  async function open(fingerprint, detection = detectionOf(media, EVENTS, { shown: SHOWN })) {
    const path = join(folder, 'pages', 'call.html');
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, await reviewPage(detection, { folder: dirname(path), fingerprint }));
    await page.goto(pathToFileURL(path).href);
  }
  const loaded = () => page.locator('#play:enabled').waitFor();
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  /** Keeps the time that keys happen to play from counting as reviewed. */
  const mute = () => page.evaluate(() => Object.assign(document.querySelector('video'), { muted: true }) && true);
  const rename = async (name, to) => {
    await page.getByLabel(`Name of ${name}`).fill(to);
    await press('Enter');
  };
  async function saved(button, name) {
    await page.click('#export');
    const [download] = await Promise.all([page.waitForEvent('download'), page.click(button)]);
    await download.saveAs(join(folder, 'downloads', name));
    await press('Escape');
    return join(folder, 'downloads', name);
  }
  const exported = async () => readCorpus(await saved('#save-corpus', 'labels.csv')).rows;
  const brief = (rows) => rows.map(({ start, end, label, speaker }) => [start, end, label, speaker].join(' ').trim());
  /** Drags in the lanes, from one [second, lane] to another. */
  async function drag(from, to) {
    const box = await page.locator('#lanes').boundingBox();
    const count = await page.locator('#heads > div').count();
    const at = ([time, lane]) => [box.x + (time / 10) * box.width, box.y + ((lane + 0.5) / count) * box.height];
    await page.mouse.move(...at(from));
    await page.mouse.down();
    await page.mouse.move(...at(to), { steps: 2 });
    await page.mouse.up();
  }

  it('exports decisions as a corpus that resolves from a downloads folder, and keeps them over a reload', async () => {
    await open('keys');
    await loaded();
    await mute();
    expect(brief(await exported())).toEqual(['0 10 ignore']);
    await rename('P1', '=Ann "A" <b>');
    // Accept the laugh, reject the filler, and turn the consent into P3's filler, moved and lengthened.
    await press('n', 'a', 'r', '2', 'ArrowUp', 'ArrowRight', 'Shift+ArrowRight', 'Shift+ArrowRight', 'z');
    await page.reload();
    const rows = await exported();
    expect(brief(rows)).toEqual([
      '0 1 ignore',
      '1 1.5 laughter =Ann "A" <b>',
      '1 1.5 laughter P2',
      '1.5 3 ignore',
      '3 3.4 garbage P2',
      '3.4 6.02 ignore',
      '6.02 6.54 filler P3',
      '6.54 10 ignore',
    ]);
    expect(rows.flatMap(({ participant }) => participant ?? [])).toEqual(['P1', 'P2', 'P2', 'P3']);
    expect(new Set(rows.map(({ file }) => file))).toEqual(new Set([media]));
    expect(readFileSync(join(folder, 'downloads', 'labels.csv'), 'utf8')).toContain(`"'=Ann`);
    const grid = parseTextGrid(readFileSync(await saved('#save-textgrid', 'a.TextGrid'), 'utf8'), 'a');
    expect(grid.tiers[2].annotations).toMatchObject([{ start: 6.02, end: 6.54, label: 'filler' }]);
  });

  it('keeps edits to their recording, and carries them to a later run', async () => {
    await open('other');
    expect(await page.textContent('#progress')).toContain('0 of 3 events');
    await mute();
    await press('m', 'n', 'a');
    const file = await saved('#save-edits', 'edits.json');
    expect(brief(await exported())).toEqual(['1 1.5 laughter P1', '1 1.5 laughter P2', '3 3.4 ignore', '6 6.5 ignore']);

    // The laugh is found again a little later, the open events are gone, and there is a new one.
    const again = [event(1.05, 1.5, 'laughter', 'Bo'), event(8, 9, 'filler', 'P1')];
    const merged = detectionOf(media, again, { shown: SHOWN, participants: ['P1', 'Bo'] });
    await open('other', { ...merged, tracks: nameParticipants(merged.tracks, { P2: 'Bo', P3: 'Bo' }) });
    expect(await page.textContent('#notice')).toContain('run again');
    expect(brief(await exported())).toEqual([
      '1 1.5 laughter P1',
      '1 1.5 laughter Bo',
      '3 3.4 ignore',
      '6 6.5 ignore',
      '8 9 ignore',
    ]);

    await open('third');
    await page.setInputFiles('#edits-file', file);
    await page.getByText('belong to another recording').waitFor();
  });

  it('counts played time as reviewed, except under an undecided event, and draws the points', async () => {
    await open('played');
    await loaded();
    await drag([3.2, 1], [3.2, 1]);
    await page.waitForFunction(
      () => document.querySelector('video').paused && document.querySelector('video').currentTime > 3.7,
    );
    const [before, under, after] = await exported();
    expect([before.end, under.start, under.end]).toEqual([2.6, 3, 3.4]);
    expect(after.start).toBeGreaterThanOrEqual(3.8);
    expect(after.start).toBeLessThan(5);

    const frame = Math.floor(25 * (await page.evaluate(() => document.querySelector('video').currentTime)));
    const alphaAt = (point) =>
      page.evaluate(([x, y]) => {
        const canvas = document.querySelector('#points');
        const scale = Math.min(canvas.width / 320, canvas.height / 180);
        const [left, top] = [canvas.width / 2 + (x - 160) * scale, canvas.height / 2 + (y - 90) * scale];
        return canvas.getContext('2d').getImageData(left, top, 1, 1).data[3];
      }, point);
    const [x, y] = pointOf({ x: 160, y: 70 }, 7, frame);
    expect([await alphaAt([x, y]), await alphaAt([x + 5, y + 5])]).toEqual([255, 0]);
  });

  it('adds, resizes and re-credits by pointer, and merges only people who are never seen together', async () => {
    await open('pointer');
    await mute();
    await drag([8, 2], [9, 2]);
    await press('3');
    await drag([3.4, 1], [4, 1]);
    await drag([6.25, 3], [6.25, 0]);
    await rename('P2', 'Bo B');
    await rename('P1', 'Bo B');
    expect(await page.textContent('#notice')).toContain('on screen together');
    await rename('P3', 'Bo B');
    await page.getByText(`--participant 'P2=Bo B' --participant 'P3=Bo B'`).waitFor();
    expect(await page.locator('#counts tr').nth(2).locator('td:not(:first-child)').allTextContents()).toEqual([
      '1 6.0',
      '1 6.0',
      '1 6.0',
    ]);
    const rows = (await exported()).filter(({ label }) => label !== 'ignore');
    expect(rows).toMatchObject([
      { start: 3, end: expect.closeTo(4, 1), label: 'filler', speaker: 'Bo B', participant: 'P2' },
      { start: 6, end: 6.5, label: 'consent', speaker: 'P1' },
      { start: expect.closeTo(8, 1), end: expect.closeTo(9, 1), label: 'consent', speaker: 'Bo B', participant: 'P3' },
    ]);
  });

  it('gives each person their own file and channel', async () => {
    const events = [event(1, 2, 'laughter', 'Ann'), event(3, 4, 'filler', 'Bo')];
    const sound = join(folder, 'audio', 'both.wav');
    const voices = ['Ann', 'Bo'].map((name, channel) => voiceOf({ file: sound, channel }, 10, [], name));
    await open('voices', detectionOf(media, events, { participants: ['Ann', 'Bo'], voices }));
    await mute();
    await press('m', 'n', 'a');
    const common = { file: sound, video: media, participant: undefined };
    expect(await exported()).toMatchObject([
      { ...common, channel: 0, start: 1, end: 2, label: 'laughter', speaker: 'Ann' },
      { ...common, channel: 1, start: 3, end: 4, label: 'ignore', speaker: 'Bo' },
    ]);
  });

  it('puts the event of someone who joined twice in the file that holds it', async () => {
    const events = [event(7, 8, 'laughter', 'Ann')];
    const files = ['audioAnn1.m4a', 'audioAnn2.m4a'].map((name) => join(folder, name));
    const voices = files.map((file, index) => voiceOf({ file }, 10, events.slice(0, index), 'Ann'));
    await open('twice', detectionOf(media, events, { participants: ['Ann'], voices }));
    await mute();
    await press('m', 'n', 'a');
    expect(await exported()).toMatchObject([
      { file: files[0], label: '' },
      { file: files[1], label: 'laughter' },
    ]);
  });

  it('gives a command for a file that the browser cannot play, and takes its result', async () => {
    const old = makeMedia(join(folder, `it's $old.avi`), { seconds: 2 });
    await open('old', detectionOf(old, [], { duration: 2 }));
    await page.locator('#advice').waitFor();
    execFileSync('sh', ['-c', await page.textContent('#convert')], { stdio: 'ignore' });
    await page.setInputFiles('#media-file', join(folder, `it's $old.playable.mp4`));
    await loaded();
    expect(await page.isVisible('#advice')).toBe(false);
    await press('m');
    expect(await exported()).toMatchObject([{ file: old, label: '' }]);
  });

  it('plays the right moment of a file whose clock starts late', async () => {
    const codecs = ['-c:a', 'flac', '-output_ts_offset', '100'];
    await open(
      'late',
      detectionOf(makeMedia(join(folder, 'late.mkv'), { picture: false, codecs }), [event(3, 3.4, 'filler')]),
    );
    await loaded();
    await press('n');
    await page.waitForFunction(() => document.querySelector('video').paused);
    const stoppedAt = await page.evaluate(() => document.querySelector('video').currentTime);
    expect(stoppedAt).toBeGreaterThanOrEqual(103.8);
    expect(stoppedAt).toBeLessThan(105);
  });

  it('follows a page and recording that were moved together', async () => {
    mkdirSync(join(folder, 'here'));
    const sound = makeMedia(join(folder, 'here', 'call.wav'), { seconds: 2, picture: false });
    const text = await reviewPage(detectionOf(sound, [], { duration: 2 }), {
      folder: dirname(sound),
      fingerprint: 'moved',
    });
    writeFileSync(join(folder, 'here', 'call.html'), text);
    renameSync(join(folder, 'here'), join(folder, 'there é'));
    await page.goto(pathToFileURL(join(folder, 'there é', 'call.html')).href);
    await loaded();
    expect(await exported()).toMatchObject([{ file: join(folder, 'there é', 'call.wav') }]);
  });
});
