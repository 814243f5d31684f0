// Usage: npx tsx bench/accuracy.ts CORPUS [NOISE_SNR]
// The three `sewa` architectures beside PyTorch, trained on the same features, parts and settings: test UAAUC.

import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStudy } from '../src/commands/support/study.js';
import { SPLITS } from '../src/corpus/corpus.js';
import { partition } from '../src/corpus/partition.js';
import { frameTargets } from '../src/corpus/targets.js';
import { enableFastKernels } from '../src/kernels/variant.js';
import { eachArchitecture } from '../src/pipeline/experiments/architectures.js';
import { detectionTable, frameItems } from '../src/pipeline/experiments/findings.js';
import { groundOf } from '../src/pipeline/experiments/study.js';
import { trainAll } from '../src/pipeline/experiments/trials.js';
import { createFusion } from '../src/pipeline/features/fuse.js';
import { StreamReader, turnsWithin } from '../src/pipeline/features/reader.js';
import type { Model } from '../src/pipeline/model/model.js';
import { type FrameItem, utterancesOf } from '../src/pipeline/training/items.js';
import { type Workspace, withWorkspace } from '../src/pipeline/workspace.js';
import { inScratchFolder, pythonWith } from './measure.js';

/** Writes a part's utterances as the model reads them. */
async function writePart(
  { cache }: Workspace,
  model: Model,
  items: readonly FrameItem[],
  stem: string,
): Promise<object> {
  const part = { frames: `${stem}.frames`, targets: `${stem}.targets`, lengths: [] as number[] };
  const reader = new StreamReader(cache, model.recipe, model.bases);
  const fuse = createFusion(model.recipe, model.moments);
  for (const item of items) {
    const read = await reader.open(item.prepared);
    for (const range of utterancesOf(item, model.recipe.frames.utterance)) {
      appendFileSync(part.frames, new Uint8Array(fuse(read(turnsWithin(item.turns, range))).data.buffer));
      appendFileSync(part.targets, new Uint8Array(frameTargets(item.recording, model.classes, range).buffer));
      part.lengths.push(range.to - range.from);
    }
  }
  return part;
}

enableFastKernels();
const [corpus, snr] = process.argv.slice(2);
const python = pythonWith('torch, sklearn');
if (!corpus || !python) throw new Error('Name a corpus, and set BENCH_PYTHON to a Python with torch and scikit-learn.');

await inScratchFolder((folder) =>
  withWorkspace({ jobs: 1 }, async (workspace) => {
    const options = { corpus, noiseSnr: snr === undefined ? undefined : Number(snr) };
    const study = await openStudy(workspace, options, 'sewa');
    const ground = await groundOf(study, partition(study.corpus, { seed: study.seed }), [study.recipe]);
    const trained = await trainAll(
      study,
      eachArchitecture(study.recipe).map((trial) => ({ ...trial, ground })),
    );
    const ours = (await detectionTable(study, trained)).filter(({ smoothed }) => !smoothed);
    const { model } = trained[0]!.fit;
    const job: Record<string, unknown> = {
      ...study.recipe.training,
      inputs: model.moments[0]!.mean.length,
      classes: model.classes.length,
      networks: trained.map(({ recipe }) => recipe.network),
    };
    for (const split of SPLITS)
      job[split] = await writePart(workspace, model, frameItems(ground.dataset)[split], join(folder, split));
    writeFileSync(join(folder, 'job.json'), JSON.stringify(job));
    const peer = [join(import.meta.dirname, 'peers', 'accuracy.py'), join(folder, 'job.json')];
    const theirs: number[] = JSON.parse(execFileSync(python, peer, { encoding: 'utf8' }));
    console.log('| Model | vocalburst | PyTorch |\n|---|---|---|');
    for (const [index, { row, uaauc }] of ours.entries())
      console.log(`| ${row} | ${(100 * uaauc!).toFixed(2)} | ${(100 * theirs[index]!).toFixed(2)} |`);
  }),
);
