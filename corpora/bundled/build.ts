// Rebuilds the bundled model from its public sources, and prints the figures of the model card.
//   npx tsx corpora/bundled/build.ts FOLDER [JOBS]
// FOLDER takes the downloads, the corpora and the intermediate models. A stopped run goes on from what it holds.
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { train } from '../../src/commands/train.js';
import { packagePath } from '../../src/core/package.js';
import { enableFastKernels } from '../../src/kernels/variant.js';
import { loadModel, saveModel } from '../../src/pipeline/model/file.js';
import type { RecipeChanges } from '../../src/pipeline/recipes/schema.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { writeCorpora } from './corpora.js';
import { chooseDecoder, describeScores, outcomeOf } from './held-out.js';
import { PRETRAINING, TUNING } from './recipes.js';
import { fetchSources } from './sources.js';

const [folder, jobs] = process.argv.slice(2);
if (folder === undefined) throw new Error('usage: npx tsx corpora/bundled/build.ts FOLDER [JOBS]');
enableFastKernels();
const root = resolve(folder);
const run = { jobs: jobs === undefined ? undefined : Number(jobs), cache: { folder: join(root, 'cache') } };
const corpora = await writeCorpora(await fetchSources(join(root, 'sources')), join(root, 'corpora'), run);
mkdirSync(join(root, 'models'), { recursive: true });

async function trained(
  name: string,
  corpus: string,
  start: { recipe: RecipeChanges } | { init: string; set: RecipeChanges },
): Promise<string> {
  const out = join(root, 'models', `${name}.safetensors`);
  console.error(`Training ${name}`);
  if (!existsSync(out)) await train({ ...run, ...start, corpus, out });
  return out;
}

const tuning = { init: await trained('bundled-pretrained', corpora.pretraining, { recipe: PRETRAINING }), set: TUNING };
const heldOut = [];
for (const [index, fold] of corpora.folds.entries()) {
  const model = await loadModel(await trained(`bundled-fold-${index + 1}`, fold.tuning, tuning));
  heldOut.push(...(await withWorkspace(run, (workspace) => outcomeOf(workspace, model, fold.heldOut))));
}
// The last model has heard all of the real talk, so its thresholds come from the folds' models, which had not.
const model = await loadModel(await trained('bundled', corpora.tuning, tuning));
const decoder = chooseDecoder(heldOut);
await saveModel({ ...model, decoder }, packagePath('models', 'bundled.safetensors'));
console.log(describeScores(heldOut, decoder));
