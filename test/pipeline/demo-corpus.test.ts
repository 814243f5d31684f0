import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { collect, sum } from '../../src/core/collections.js';
import { frameRange, SAMPLE_RATE } from '../../src/core/frames.js';
import { Random } from '../../src/core/random.js';
import { readPictures } from '../../src/media/pictures.js';
import { readSamples } from '../../src/media/samples.js';
import { act } from '../../src/pipeline/demo/acting.js';
import { generateDemoCorpus } from '../../src/pipeline/demo/corpus.js';
import { recordScript } from '../../src/pipeline/demo/recording.js';
import { DEMO_CLASSES, writeScript } from '../../src/pipeline/demo/script.js';
import { FaceDetector } from '../../src/video/detector.js';
import { FaceMesh } from '../../src/video/mesh.js';
import { type FaceRegion, regionAround } from '../../src/video/region.js';
import { scratchFolder } from '../support/files.js';

const folder = scratchFolder();
const TINY = { speakers: 2, segmentsPerClass: 1 };

function correlation(a, b) {
  const [x, y] = [a, b].map((values) => values.map((value) => value - sum(values) / values.length));
  return sum(x.map((value, i) => value * y[i])) / Math.hypot(...x) / Math.hypot(...y);
}

describe('the demo corpus', () => {
  let text: string;
  let rows: string[][];
  beforeAll(async () => {
    text = readFileSync(await generateDemoCorpus(join(folder, 'a'), TINY), 'utf8');
    rows = text
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(','));
  });

  it('gives every speaker every class', () => {
    const expected = [1, 2].flatMap((number) => DEMO_CLASSES.map((label) => `${label} synthetic-${number}`));
    expect(rows.map((row) => row.slice(3).join(' ')).sort()).toEqual(expected.sort());
  });

  it('sounds within its segments and is quiet between them', async () => {
    const samples = (await collect(readSamples(join(folder, 'a', rows[0][0])))).flatMap((block) => [...block]);
    const power = (start, end) => {
      const { from, to } = frameRange({ start, end }, SAMPLE_RATE);
      return sum(samples.slice(from, to).map((sample) => sample ** 2)) / (end - start);
    };
    for (const [start, end] of rows.slice(0, 4).map((row) => row.slice(1, 3).map(Number))) {
      expect(power(start, end)).toBeGreaterThan(20 * power(start - 0.14, start - 0.05));
    }
  });

  it('follows its seed, and may be written over', async () => {
    const again = await generateDemoCorpus(join(folder, 'b'), { ...TINY, speakers: 1 });
    expect(text.startsWith(readFileSync(again, 'utf8'))).toBe(true);
    const [first, second] = ['a', 'b'].map((name) => readFileSync(join(folder, name, rows[0][0])));
    expect(first.equals(second)).toBe(true);
    await generateDemoCorpus(join(folder, 'b'), { ...TINY, speakers: 1, seed: 2 });
    expect(text.startsWith(readFileSync(again, 'utf8'))).toBe(false);
  });

  it('leaves real labels alone', async () => {
    writeFileSync(join(folder, 'labels.csv'), 'file,start,end,label,speaker\ncall.mp4,1,2,laughter,a\n');
    await expect(generateDemoCorpus(folder, TINY)).rejects.toThrow(/would replace/);
    expect(readFileSync(join(folder, 'labels.csv'), 'utf8')).toContain('call.mp4');
  });
});

it('records a face whose mouth the mesh follows', async () => {
  const random = new Random('talker');
  const script = writeScript(DEMO_CLASSES, random);
  await recordScript(join(folder, 'talker.mp4'), script, random);
  const expressionAt = act(script, random.fork('acting'));
  const mesh = new FaceMesh();
  const [drawn, measured] = [[], []];
  let region: FaceRegion | undefined;
  for await (const picture of readPictures(join(folder, 'talker.mp4'))) {
    const { points, presence } = mesh.locate(picture, region ?? new FaceDetector().detect(picture)[0].region);
    expect(presence).toBeGreaterThan(0.9);
    region = regionAround(points);
    drawn.push(expressionAt(picture.frame / 25).jaw);
    measured.push(points[3 * 17 + 1] - points[1]);
  }
  expect(correlation(drawn, measured)).toBeGreaterThan(0.9);
});
