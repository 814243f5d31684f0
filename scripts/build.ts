import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { buildKernels } from './build/kernels.js';

await buildKernels();
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: 'inherit' });
chmodSync('dist/cli.js', 0o755);
process.exitCode = status ?? 1;
