import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import { loadAndCompile, loadLiteRt, Tensor } from '@litertjs/core';

const require = createRequire(import.meta.url);
const WASM_FOLDER = join(import.meta.dirname, '../../node_modules/@litertjs/core/wasm');

/** LiteRT.js expects a web worker. Its loader script runs under Node too, once it is given CommonJS's variables. */
function importScripts(path: string): void {
  const script = compileFunction(`${readFileSync(path, 'utf8')}\nreturn ModuleFactory;`, ['require', '__dirname']);
  const factory = script(require, dirname(path));
  Object.assign(globalThis, { ModuleFactory: () => factory({ printErr: () => {} }) });
}

function load(): Promise<unknown> {
  Object.assign(globalThis, { self: globalThis, importScripts }, 'navigator' in globalThis ? {} : { navigator: {} });
  // It warns at length unless it can ask for a graphics device, which models on the CPU do not use.
  const adapter = { features: new Set(), limits: {}, requestDevice: () => null };
  Object.assign(navigator, { gpu: { requestAdapter: () => adapter } });
  return loadLiteRt(WASM_FOLDER);
}

let loading: Promise<unknown> | undefined;

/** A model on LiteRT.js's XNNPACK kernels, with relaxed SIMD if the process has it: a function from input to outputs. */
export async function liteRtModel(
  file: Uint8Array,
): Promise<(input: Float32Array<ArrayBuffer>) => Promise<Float32Array[]>> {
  loading ??= load();
  await loading;
  const model = await loadAndCompile(new Uint8Array(file), { accelerator: 'wasm' });
  const { shape } = model.getInputDetails()[0]!;
  return async (input) => {
    const tensor = new Tensor(input, shape);
    const outputs = await model.run([tensor]);
    const values = outputs.map((output) => output.toTypedArray() as Float32Array);
    for (const used of [tensor, ...outputs]) used.delete();
    return values;
  };
}
