// Accuracy against minutes of labels: `train --init` beside training the same network from scratch.
//   npx tsx corpora/bundled/adaptation.ts FOLDER
// FOLDER is that of build.ts. It starts from the model that has heard no real talk, since the shipped one has heard all.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { train } from '../../src/commands/train.js';
import { groupBy } from '../../src/core/collections.js';
import { manifestText, readCorpus } from '../../src/corpus/manifest.js';
import { type ScoredRecording, scoreDetection } from '../../src/evaluate/detection.js';
import { enableFastKernels } from '../../src/kernels/variant.js';
import { survey } from '../../src/media/survey.js';
import { loadModel } from '../../src/pipeline/model/file.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { outcomeOf } from './held-out.js';
import { PRETRAINING } from './recipes.js';
import type { NewRow } from './rows.js';

const MINUTES = [1, 2, 4];
const FOLDS = [1, 2, 3];

const [folder] = process.argv.slice(2);
if (folder === undefined) throw new Error('usage: npx tsx corpora/bundled/adaptation.ts FOLDER');
enableFastKernels();
const root = resolve(folder);
const run = { jobs: 1, cache: { folder: join(root, 'cache') } };
const init = join(root, 'models', 'bundled-pretrained.safetensors');

/** Whole recordings, those with the most kinds of event first, until they last this long. */
async function firstMinutes(rows: readonly NewRow[], minutes: number): Promise<NewRow[]> {
  const kinds = (some: readonly NewRow[]): number => new Set(some.map(({ label }) => label)).size;
  const recordings = [...groupBy(rows, ({ file }) => file)].sort(([, a], [, b]) => kinds(b) - kinds(a));
  const outlines = await survey(recordings.map(([file]) => file));
  let seconds = 0;
  return recordings.flatMap(([file, some]) => {
    const wanted = seconds < 60 * minutes - 1;
    seconds += outlines.get(file)!.duration;
    return wanted ? some : [];
  });
}

async function report(name: string, modelOf: (fold: number) => Promise<string>): Promise<void> {
  const heldOut: ScoredRecording[] = [];
  for (const fold of FOLDS) {
    const model = await loadModel(await modelOf(fold));
    const corpus = join(root, 'corpora', `held-out-${fold}.csv`);
    heldOut.push(...(await withWorkspace(run, (workspace) => outcomeOf(workspace, model, corpus))));
  }
  const scores = scoreDetection(heldOut, 1).classes.map(({ label, audible }) => `${label} ${audible?.auc?.toFixed(2)}`);
  console.log([name, ...scores].join(' | '));
}

await report('no labels', async () => init);
for (const minutes of MINUTES) {
  const starts = {
    adapted: { init },
    'from scratch': { recipe: PRETRAINING, set: { training: { epochs: 40, patience: 8, batch: 8 } } },
  };
  for (const [name, start] of Object.entries(starts)) {
    await report(`${minutes} min, ${name}`, async (fold) => {
      const [corpus, out] = [join(root, 'corpora', 'few.csv'), join(root, 'models', 'few.safetensors')];
      const { rows } = readCorpus(join(root, 'corpora', `fold-${fold}-speech.csv`));
      writeFileSync(corpus, manifestText(await firstMinutes(rows, minutes), join(root, 'corpora')));
      await train({ ...run, ...start, corpus, out, all: true });
      return out;
    });
  }
}
