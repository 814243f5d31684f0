import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Results } from '../pipeline/results.js';
import { latexReport } from './latex.js';
import type { FaceBases } from './page/faces.js';
import { spreadsheets } from './spreadsheets.js';

/** Writes results.json, the CSV tables, results.tex and report.html into a folder, and gives their paths. */
export async function writeReport(results: Results, folder: string, faces: FaceBases = {}): Promise<string[]> {
  const paths: string[] = [];
  const write = async (name: string, text: string): Promise<void> => {
    paths.push(join(folder, name));
    await writeFileAtomic(join(folder, name), text);
  };
  await mkdir(folder, { recursive: true });
  await write('results.json', `${JSON.stringify(results, null, 2)}\n`);
  for (const [name, text] of Object.entries(spreadsheets(results))) await write(name, text);
  await write('results.tex', latexReport(results));
  const { reportPage } = await import('./page/report.js');
  await write('report.html', await reportPage(results, faces));
  return paths;
}
