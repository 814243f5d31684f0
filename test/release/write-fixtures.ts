// Usage: npx tsx test/release/write-fixtures.ts
// Writes this release's files into test/fixtures/VERSION, from synthetic recordings. Run it once for each release.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath, packageVersion } from '../../src/core/package.js';
import { classify, corpusSplit, detect, evaluate, train } from '../../src/index.js';
import { generateDemoCorpus } from '../../src/pipeline/demo/corpus.js';

const appear = { patch: { size: 16 }, count: 4 };
/** Small, and between them every kind of classifier, both ways to measure a face, and all three descriptor sets. */
const MODELS = {
  fused: {
    recipe: 'robust',
    set: { appear, network: { layers: [4], convolutions: [{ channels: 4, width: 4, stride: 4 }] } },
  },
  svm: { recipe: 'avic', features: 'audio+shape+appear', classifier: 'svm', set: { appear } },
  detector: { recipe: 'sewa', set: { network: { layers: [4] }, training: { patience: 30 }, frames: { smoothing: 2 } } },
};

const folder = packagePath('test/fixtures', packageVersion);
const scratch = mkdtempSync(join(tmpdir(), 'vocalburst-fixtures-'));
const run = { jobs: 1, cache: scratch };
const corpus = 'corpus.csv';

// This fails if the folder exists. Within it, every stored path is relative.
mkdirSync(folder);
process.chdir(folder);
const labels = await generateDemoCorpus('.', { speakers: 3, segmentsPerClass: 1 });
await corpusSplit({ corpus: labels, out: corpus });
rmSync(labels);

const scores = {};
for (const [name, options] of Object.entries(MODELS)) {
  const model = `${name}.safetensors`;
  await train({ ...run, ...options, corpus, out: model });
  scores[model] = (await classify({ ...run, corpus, model })).map((row) => row.scores);
}
writeFileSync('scores.json', `${JSON.stringify(scores)}\n`);

await evaluate({ ...run, corpus, model: 'fused.safetensors', out: 'out' });
await detect({ ...run, inputs: ['synthetic-1.mp4'], model: 'detector.safetensors', formats: ['json'], out: 'out' });
renameSync('out/results.json', 'results.json');
renameSync('out/synthetic-1.json', 'events.json');
for (const used of ['out', scratch]) rmSync(used, { recursive: true });
