import { readFileSync, rmSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';
import { globSync } from 'tinyglobby';

/** The packages that every start needs. The others load when they are first used, from where they are installed. */
const INLINED = /^(zod|commander|papaparse|fastest-levenshtein)($|\/)/;

const otherPackages: Plugin = {
  name: 'other-packages',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => (INLINED.test(path) ? undefined : { external: true })),
};

/** The modules that tasks name, and the worker that runs them. */
function workerModules(): string[] {
  const sources = globSync('src/**/*.ts').map((file) => readFileSync(file, 'utf8'));
  const named = sources.flatMap((text) => [...text.matchAll(/\bmodule: '([\w/-]+)\.js'/g)].map((match) => match[1]!));
  return ['pipeline/pool/worker', ...named];
}

/**
 * Bundles the command line and the workers. Loading their hundreds of modules one by one would take longer than
 * detecting in a short clip. The library stays as the compiler wrote it.
 */
export async function bundleEntries(): Promise<void> {
  for (const folder of ['dist/cli', 'dist/chunks', 'dist/workers']) rmSync(folder, { recursive: true, force: true });
  await build({
    entryPoints: [
      { in: 'src/cli.ts', out: 'cli' },
      ...workerModules().map((name) => ({ in: `src/${name}.ts`, out: `workers/${name}` })),
    ],
    outdir: 'dist',
    // `packagePath` counts on lying two folders below the package.
    chunkNames: 'chunks/[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    plugins: [otherPackages],
    // The inlined CommonJS packages require Node's own modules.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
}
