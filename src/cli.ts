#!/usr/bin/env node
import { enableFastKernels } from './kernels/variant.js';

enableFastKernels();
