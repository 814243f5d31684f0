import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import Papa from 'papaparse';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { readResults } from '../../src/pipeline/results.js';
import { terminalReport } from '../../src/report/terminal.js';
import { checkReportFolder, writeReport } from '../../src/report/write.js';
import { appearSchema } from '../../src/video/appear.js';
import { shapeSchema } from '../../src/video/shape.js';
import { scratchFolder } from '../support/files.js';
import { agreementResults, detectionResults, segmentResults, sweepResults } from './samples.js';

const AWKWARD = '=1+1,"</title></svg><script>alert(1)</script>\n\\input{x} & 5%_\u001b[31m';
const scratch = scratchFolder();

async function written(name, results, faces) {
  const folder = join(scratch, name);
  const paths = await writeReport(results, folder, faces);
  return { folder, paths, read: (file) => readFileSync(join(folder, file), 'utf8') };
}

describe('reports', () => {
  const classes = ['garbage', AWKWARD, 'red', 'absent'];

  it('show a gain that rounds to nothing without a sign', () => {
    const results = segmentResults('Ablation', ['garbage', 'red'], ['audio', 'audio+shape']);
    for (const result of results.results.filter(({ features }) => features !== 'audio'))
      result.versusAudio = { difference: -1e-17, intervals: { difference: [-1e-17, 1e-17] }, p: 1 };
    expect(terminalReport(results)).toMatch(/Audio\+Shape +0\.0 \[0\.0, 0\.0\]/);
  });

  it.each([
    ['segments', () => segmentResults(AWKWARD, classes, ['audio', 'audio+shape'])],
    ['detection', () => detectionResults(AWKWARD, classes, [AWKWARD], [AWKWARD])],
    ['agreement', () => agreementResults(AWKWARD, classes)],
    ['sweep', () => sweepResults(AWKWARD)],
  ])('of %s keep the user’s text as text, show no NaN, and read back', async (kind, make) => {
    const results = make();
    const { folder, paths, read } = await written(kind, results);
    expect(await readResults(join(folder, 'results.json'))).toEqual(results);

    const { document } = parseHTML(read('report.html'));
    expect(document.querySelectorAll('script, link, [href], [src^=http]')).toHaveLength(0);
    expect(document.querySelector('h1').textContent).toBe(results.title);

    const latex = read('results.tex').replace(/^%.*\n/gm, '');
    expect(latex).toContain('\\textbackslash{}input\\{x\\} \\& 5\\%\\_');
    expect(latex).not.toContain('\\input');

    const cells = paths
      .filter((path) => path.endsWith('.csv'))
      .flatMap((path) => Papa.parse(readFileSync(path, 'utf8'), { delimiter: ',' }).data.flat());
    expect(cells).toContain(`'${AWKWARD}`);
    expect(cells).not.toContain(AWKWARD);

    const terminal = terminalReport(results);
    expect(terminal).not.toContain('\u001b');
    for (const text of [terminal, latex, read('report.html'), cells.join()])
      expect(text).not.toMatch(/NaN|undefined|null/);
  });

  it('lay an ablation out as the first paper does', async () => {
    const results = segmentResults('calls.csv', ['garbage', 'laughter']);
    const { read } = await written('ablation', results);
    const [lstm, svm] = results.results.filter(({ features }) => features === 'audio+shape');
    const scores = [lstm.uar, lstm.war, svm.uar, svm.war].map((score) => (100 * score).toFixed(1));
    expect(terminalReport(results)).toMatch(new RegExp(`^Audio\\+Shape +${scores.join(' \\[.*?\\] +')} `, 'm'));
    expect(read('results.tex')).toMatch(new RegExp(`^Audio\\+Shape & .*${scores.join('.* & .*')}`, 'm'));
    const rows = Papa.parse(read('results.csv'), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
    expect(rows).toMatchObject(results.results.map(({ features, classifier, uar }) => ({ features, classifier, uar })));
    expect(parseHTML(read('report.html')).document.querySelectorAll('table.matrix')).toHaveLength(14);
  });

  it('draw each Shape mode and Appear component', async () => {
    const tensor = (...shape) => ({
      shape,
      data: new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => i % 7),
    });
    const basis = (count, width) => ({
      mean: tensor(width),
      components: tensor(count, width),
      variances: tensor(count),
      shares: tensor(count),
    });
    const { read } = await written('faces', sweepResults('calls.csv'), {
      shape: { basis: basis(6, 40), options: shapeSchema.parse({}) },
      appear: { basis: basis(2, 8192), options: appearSchema.parse({ count: 2 }) },
    });
    const { document } = parseHTML(read('report.html'));
    expect(document.querySelectorAll('.modes svg')).toHaveLength(6);
    expect(document.querySelector('.modes path').getAttribute('d')).toMatch(/^M[\d.,ML]+$/);
    const [, picture] = document.querySelectorAll('.components img');
    const png = Buffer.from(picture.getAttribute('src').split(',')[1], 'base64');
    expect(await sharp(png).metadata()).toMatchObject({ width: 64, height: 64 });
  });

  it("replace an earlier report, but never a file that is the user's or that the user has edited", async () => {
    await written('again', sweepResults('first.csv'));
    const { folder, read } = await written('again', sweepResults('second.csv'));
    expect(read('results.json')).toContain('second.csv');
    await checkReportFolder(folder);
    writeFileSync(join(folder, 'results.json'), 'mine');
    await expect(checkReportFolder(folder)).rejects.toThrow(/would replace .*results\.json, which was edited/);
    await expect(written('again', sweepResults('third.csv'))).rejects.toThrow(/did not replace .*results\.json/);
    expect(read('results.json')).toBe('mine');
  });

  it('put plain and smoothed scores in one cell, as the second paper does', () => {
    const results = detectionResults('calls.csv', ['garbage', 'laughter', 'filler'], ['GRU'], ['German']);
    const [plain, smoothed] = results.results.map(({ uaauc }) => (100 * uaauc).toFixed(1));
    expect(terminalReport(results)).toMatch(new RegExp(`German\n.*\nGRU +${plain} / ${smoothed}\n`));
  });
});

describe('reading results', () => {
  const sweep = sweepResults('calls.csv');

  it.each([
    ['{"format": "vocalb', /cannot be read/],
    ['[1]', /not a results file/],
    [JSON.stringify({ ...sweep, version: 2 }), /newer vocalburst/],
    [JSON.stringify({ ...sweep, metric: 7 }), /damaged results at metric/],
  ])('names the fault in file %#', async (text, message) => {
    const path = join(scratch, 'faulty.json');
    writeFileSync(path, text);
    await expect(readResults(path)).rejects.toThrow(message);
  });
});
