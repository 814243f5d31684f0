import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import sharp from 'sharp';
import { beforeAll, describe, expect, it } from 'vitest';
import { readAnnotations } from '../../src/corpus/annotations/read.js';
import { Cache } from '../../src/pipeline/cache/cache.js';
import { EVENT_FORMATS } from '../../src/report/events/formats.js';
import { scratchFolder } from '../support/files.js';
import { detectionOf, event, ffmpeg, makeMedia, pointOf } from './detections.js';

const hasPraat = spawnSync('praat', ['--version']).status === 0;
const folder = scratchFolder();
const cache = new Cache({ folder: join(folder, 'cache') });
const NAME = `=Zoë "Z" <script>&`;
const LABEL = '=ha "ha"\n<script>';
const video = join(folder, `=a "call"\n<script>.mp4`);
const events = [event(0.8, 1.4, 'laughter', 'P1', NAME), event(1.2, 1.6, LABEL, NAME), event(2, 2.5, 'consent')];
const detection = detectionOf(video, events.slice(0, 1), { duration: 3, shown: { P1: [0, 3], [NAME]: [0, 2] } });
detection.events = events;

async function written(format, ending, found = detection, more = {}) {
  await EVENT_FORMATS[format].write(found, { stem: join(folder, 'out'), folder, cache, ...more });
  return join(folder, `out${ending}`);
}
const textOf = async (...args) => readFileSync(await written(...args), 'utf8');
const table = (text) => Papa.parse(text.trim()).data;

/** The level of each tenth of a second: 1 for the tone, 0 for silence. */
function tenths(file) {
  const samples = new Float32Array(new Uint8Array(ffmpeg('-i', file, '-f', 'f32le', '-ar', '16000', '-')).buffer);
  const middles = Array.from({ length: Math.floor(samples.length / 1600) }, (_, i) =>
    samples.subarray(1600 * i + 400, 1600 * i + 1200),
  );
  return middles.map((middle) => Number(Math.max(...middle) > 0.2)).join('');
}

beforeAll(() => void makeMedia(video, { seconds: 3 }));

describe('text formats', () => {
  it('guards the cells of the CSV, and keeps JSON exact', async () => {
    expect(table(await textOf('csv', '.csv'))[2]).toEqual([video, '1.2', '1.6', `'${LABEL}`, '0.877', `'${NAME}`]);
    expect(JSON.parse(await textOf('json', '.json'))).toMatchObject({
      format: 'vocalburst-events',
      version: 1,
      file: video,
      events: events.map((found) => ({ ...found, score: 0.877 })),
    });
  });

  it('sums up each participant over the time that they are in view', async () => {
    const rows = table(await textOf('summary', '.summary.csv')).map((row) => row.slice(1).join(' '));
    expect(rows).toHaveLength(10);
    expect(rows).toEqual(
      expect.arrayContaining([
        'P1 laughter 1 0.6 20 3',
        'P1 filler 0 0 0 3',
        `'${NAME} laughter 1 0.6 30 2`,
        ' consent 1 0.5 20 3',
      ]),
    );
  });

  it.each([
    ['eaf', '.eaf'],
    ['vtt', '.vtt'],
    ['rttm', '.rttm'],
  ])('keeps names and labels in %s', async (format, ending) => {
    const { tiers } = readAnnotations(await written(format, ending));
    const found = tiers.flatMap(({ speaker, annotations }) =>
      annotations.map((a) => [a.start, a.end, a.label, speaker]),
    );
    expect(found).toHaveLength(4);
    expect(found).toEqual(
      expect.arrayContaining([
        [0.8, 1.4, 'laughter', 'P1'],
        [0.8, 1.4, 'laughter', NAME],
        [1.2, 1.6, LABEL, NAME],
        [2, 2.5, 'consent', undefined],
      ]),
    );
  });

  it('keeps an Audacity label on one line', async () => {
    expect((await textOf('audacity', '.txt')).split('\n')[2]).toBe(`1.200000\t1.600000\t${NAME}: =ha "ha" <script>`);
  });

  it.skipIf(!hasPraat)('gives a TextGrid that Praat opens', async () => {
    const script = join(folder, 'list.praat');
    const lines = [
      `Read from file: "${await written('textgrid', '.TextGrid')}"`,
      'tiers = Get number of tiers',
      'for tier to tiers',
      'name$ = Get tier name: tier',
      'text$ = Get label of interval: tier, 2',
      'start = Get start time of interval: tier, 2',
      'appendInfo: name$, "|", text$, "|", start, ";"',
      'endfor',
    ];
    writeFileSync(script, lines.join('\n'));
    const listing = execFileSync('praat', ['--no-pref-files', '--utf8', '--run', script], { encoding: 'utf8' });
    expect(listing.trim()).toBe(`P1|laughter|0.8;${NAME}|laughter|0.8;${NAME} (2)|${LABEL}|1.2;uncredited|consent|2;`);
  });

  it("links the media, and adds tiers to a copy of the user's EAF only", async () => {
    const own = join(folder, 'own.eaf');
    const original = await textOf('eaf', '.eaf', detectionOf(video, [event(0, 1, 'filler')]));
    writeFileSync(own, original);
    const copy = await written('eaf', '.merged.eaf', detection, { eaf: own });
    const { tiers, media } = readAnnotations(copy);
    expect(tiers.map(({ name }) => name)).toEqual(['events', 'P1', NAME, `${NAME} (2)`, 'uncredited']);
    expect(media[0].paths).toContain(video);
    expect(readFileSync(own, 'utf8')).toBe(original);
    await expect(written('eaf', '', detection, { eaf: copy })).rejects.toThrow('its own copy');
  });
});

describe('media formats', () => {
  it('cuts a video clip for each event', async () => {
    const clips = await written('clips', '.clips');
    const names = readdirSync(clips);
    expect(names).toEqual([
      '0001_0.80s_laughter_P1-Zoë-Z-script.mp4',
      '0002_1.20s_ha-ha-script_Zoë-Z-script.mp4',
      '0003_2.00s_consent.mp4',
    ]);
    expect(tenths(join(clips, names[0]))).toBe('001111');
    expect(ffmpeg('-i', join(clips, names[0]), '-f', 'rawvideo', '-pix_fmt', 'gray', '-').length).toBe(15 * 320 * 180);
  });

  it('cuts sound to the sample, across blocks and overlaps', async () => {
    mkdirSync(join(folder, 'sound'));
    const sound = makeMedia(join(folder, 'sound', 'a.wav'), { seconds: 3, picture: false });
    const spans = [event(0.5, 2.6, 'laughter'), event(1.3, 1.7, 'filler'), event(2.8, 3, 'filler')];
    await EVENT_FORMATS.clips.write(detectionOf(sound, spans, { duration: 3 }), { stem: join(folder, 'sound', 'a') });
    const whole = ffmpeg('-i', sound, '-f', 's16le', '-');
    const clips = join(folder, 'sound', 'a.clips');
    expect(
      readdirSync(clips).map((name) => ffmpeg('-i', join(clips, name), '-f', 's16le', '-').toString('hex')),
    ).toEqual(
      spans.map(({ start, end }) => whole.toString('hex', Math.round(start * 32_000), Math.round(end * 32_000))),
    );
  });

  it('draws points and events on a video that keeps its sound', async () => {
    const overlay = await written('overlay', '.overlay.mp4');
    expect(tenths(overlay)).toBe('000000000011111000000000000000');
    const pictureAt = (time) =>
      sharp(ffmpeg('-ss', `${time}`, '-i', overlay, '-frames:v', '1', '-c:v', 'png', '-f', 'image2pipe', '-'))
        .raw()
        .toBuffer();
    const [idle, laughing] = [await pictureAt(0), await pictureAt(1)];
    const orange = (rgb) => rgb.filter((red, at) => at % 3 === 0 && red > 180 && rgb[at + 2] < 60).length;
    expect(orange(idle)).toBe(0);
    expect(orange(laughing)).toBeGreaterThan(500);
    const [x, y] = pointOf({ x: 60, y: 70 }, 7, 0);
    expect(idle[3 * (320 * y + x) + 1]).toBeGreaterThan(170);
    expect(idle[3 * (320 * (y + 5) + x + 5) + 1]).toBeLessThan(140);
  });
});
