#!/usr/bin/env node
import { main } from './cli/main.js';
import { enableFastKernels } from './kernels/variant.js';

enableFastKernels();
await main();
