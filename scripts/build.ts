import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { writeBuildId } from './build/build-id.js';
import { bundleEntries } from './build/bundle.js';
import { buildFaceModels } from './build/face-weights.js';
import { buildKernels } from './build/kernels.js';
import { buildReviewClient } from './build/review-client.js';

await buildKernels();
buildFaceModels();
await buildReviewClient();
writeBuildId();
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
await bundleEntries();
chmodSync('dist/cli.js', 0o755);
process.exitCode = status ?? 1;
