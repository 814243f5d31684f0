import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { writeAtomically } from '../core/atomic-files.js';
import { UsageError } from '../core/errors.js';
import type { Results } from '../pipeline/results.js';
import { latexReport } from './latex.js';
import type { FaceBases } from './page/faces.js';
import { spreadsheets } from './spreadsheets.js';

/** Writes results.json, the CSV tables, results.tex and report.html into a folder, and gives their paths. */
export async function writeReport(results: Results, folder: string, faces: FaceBases = {}): Promise<string[]> {
  const { reportPage } = await import('./page/report.js');
  const files = Object.entries({
    'results.json': `${JSON.stringify(results, null, 2)}\n`,
    ...spreadsheets(results),
    'results.tex': latexReport(results),
    'report.html': await reportPage(results, faces),
  }).map(([name, text]) => ({ path: join(folder, name), text }));
  if (files.some(({ path }) => resolve(path) === resolve(results.run.corpus)))
    throw new UsageError(`${results.run.corpus}: the report would replace this corpus. Choose another --out.`);
  await mkdir(folder, { recursive: true });
  for (const { path, text } of files) await writeAtomically(path, text);
  return files.map(({ path }) => path);
}
