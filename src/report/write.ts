import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createStagingFolder, remove, writeContent } from '../core/atomic-files.js';
import { fileError, UsageError } from '../core/errors.js';
import { OutputFolder } from '../pipeline/batch/output-folder.js';
import type { Results } from '../pipeline/results.js';
import { latexReport } from './latex.js';
import type { FaceBases } from './page/faces.js';
import { spreadsheets } from './spreadsheets.js';

/** No input of a batch can have this name, so a report may share its folder with one. */
const RECEIPT = '/report';
const ALWAYS_WRITTEN = ['results.json', 'results.csv', 'results.tex', 'report.html'];

/** Refuses a folder in which a report would replace a file of the user's, before any time goes into the results. */
export async function checkReportFolder(path: string): Promise<void> {
  const theirs = await new OutputFolder(path).usersFiles(RECEIPT, ALWAYS_WRITTEN).catch((error: unknown) => {
    throw fileError(path, error);
  });
  if (theirs.length === 0) return;
  const names = theirs.map((file) => join(path, file)).join(', ');
  throw new UsageError(
    `The report would replace ${names}, which was edited or is not vocalburst's. Move it, or choose another --out.`,
  );
}

/** Writes results.json, the CSV tables, results.tex and report.html into a folder, and gives their paths. */
export async function writeReport(results: Results, path: string, faces: FaceBases = {}): Promise<string[]> {
  const { reportPage } = await import('./page/report.js');
  const texts = {
    'results.json': `${JSON.stringify(results, null, 2)}\n`,
    ...spreadsheets(results),
    'results.tex': latexReport(results),
    'report.html': await reportPage(results, faces),
  };
  const folder = new OutputFolder(path);
  const staging = createStagingFolder(folder.receipts);
  try {
    const staged = join(staging, 'report');
    mkdirSync(staged);
    for (const [name, text] of Object.entries(texts)) await writeContent(join(staged, name), text);
    await folder.publish(RECEIPT, { path: results.run.corpus, files: [] }, staged, '', null);
  } catch (error) {
    throw fileError(path, error);
  } finally {
    remove(staging);
  }
  return Object.keys(texts).map((name) => join(path, name));
}
