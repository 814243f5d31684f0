// What each option of the recipe `robust` adds: cross-validated UAR with the option taken back.
// Usage: npx tsx bench/robust-options.ts CORPUS SNR SEED...
// Only the rows outside the test part are read, and the folds are by recording.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { manifestText, readCorpus } from '../src/corpus/manifest.js';
import { crossvalidate, enableFastKernels, type RecipeChanges } from '../src/index.js';
import { resolveRecipe } from '../src/pipeline/recipes/resolve.js';

const FOLDS = 4;
/** One run of training for each model, on the recordings as they are. */
const BASE: RecipeChanges = { segments: { retrain: false }, augment: { copies: 0 } };
const ALL = 'audio+shape+appear';

/** The features that show an option best, what is taken back, and how. */
const ROWS: readonly (readonly [features: string, without: string, changes: RecipeChanges])[] = [
  ['shape', 'nothing', {}],
  ['shape', 'pose removal', { shape: { align: 'none' } }],
  ['shape', 'lip points', { shape: { points: 'paper' } }],
  ['shape', 'centring', { fusion: { centre: false } }],
  ['shape', 'motion', { fusion: { motion: false } }],
  ['shape', 'interpolation', { fusion: { alignment: 'hold' } }],
  ['shape', 'face offsets', { augment: { faceOffset: 0 } }],
  ['shape', 'context', { segments: { context: 0 } }],
  ['appear', 'nothing', {}],
  ['appear', 'mesh warp', { appear: { patch: { warp: 'affine' } } }],
  ['appear', 'mouth patch', { appear: { patch: { area: 'lower' } } }],
  ['appear', 'intensities', { appear: { values: 'orientations' } }],
  ['audio', 'nothing', {}],
  ['audio', 'mel bands', { voice: 'audio' }],
  ['audio', 'backward stack', { network: { bidirectional: false } }],
  ['audio', 'regularisation', { training: { dropout: 0, inputNoise: 0, weightDecay: 0, labelSmoothing: 0 } }],
  ['audio', 'warp and jitter', { augment: { warp: 0, jitter: 0 } }],
  ['pose', 'nothing', {}],
  [`${ALL}+pose`, 'nothing', {}],
  [ALL, 'nothing', {}],
  [ALL, 'late fusion', { fusion: { late: false, presence: true } }],
];

enableFastKernels();
const [path, snr, ...seeds] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'vocalburst-bench-'));
try {
  const corpus = join(folder, 'labels.csv');
  const rows = readCorpus(path!).rows.filter(({ split }) => split !== 'test');
  writeFileSync(
    corpus,
    manifestText(
      rows.map((row) => ({ ...row, speaker: row.file, split: undefined })),
      folder,
    ),
  );
  for (const seed of seeds.map(Number)) {
    for (const [features, without, changes] of ROWS) {
      const recipe = resolveRecipe('robust', BASE, changes);
      const found = await crossvalidate({
        corpus,
        recipe,
        features,
        folds: FOLDS,
        noiseSnr: Number(snr),
        seed,
        jobs: 1,
      });
      if (found.kind === 'segments')
        console.log([seed, features, `without ${without}`, (100 * found.results[0]!.uar!).toFixed(1)].join('\t'));
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
