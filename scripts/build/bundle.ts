import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { globSync } from 'tinyglobby';

/** The packages that every start needs. The others load when they are first used, from where they are installed. */
const INLINED = /^(zod|commander|papaparse|fastest-levenshtein)($|\/)/;

/** A module that stands for a package. A plain import of it would move to the top of the bundle, and load at once. */
async function standIn(name: string): Promise<string> {
  const { default: _, ...named } = await import(name);
  const names = Object.keys(named).filter((key) => /^\w+$/.test(key));
  return `const loaded = await import('${name}'); export default loaded.default;
    ${names.map((key) => `export const ${key} = /* @__PURE__ */ (() => loaded.${key})();`).join('\n')}`;
}

/** The library imports these at once. Standing in for them would make it a module that `require` refuses. */
const EAGER_IN_LIBRARY = ['@rgrove/parse-xml', 'tinyglobby'];

const otherPackages: Plugin = {
  name: 'other-packages',
  setup(bundler): void {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) => {
      if (INLINED.test(path) || bundler.initialOptions.external?.includes(path)) return undefined;
      return kind === 'import-statement' && !isBuiltin(path) ? { path, namespace: 'package' } : { external: true };
    });
    bundler.onLoad({ filter: /./, namespace: 'package' }, async ({ path }) => ({ contents: await standIn(path) }));
  },
};

const COMMON: BuildOptions = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [otherPackages],
  // The inlined CommonJS packages require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};

/** The modules that tasks name, and the worker that runs them. */
function workerModules(): string[] {
  const sources = globSync('src/**/*.ts').map((file) => readFileSync(file, 'utf8'));
  const named = sources.flatMap((text) => [...text.matchAll(/\bmodule: '([\w/-]+)\.js'/g)].map((match) => match[1]!));
  return ['pipeline/pool/worker', ...named];
}

/**
 * Bundles the command line, the library and the workers. Loading their hundreds of modules one by one would
 * take longer than detecting in a short clip.
 */
export async function bundleEntries(): Promise<void> {
  for (const folder of ['dist/cli', 'dist/chunks', 'dist/workers']) rmSync(folder, { recursive: true, force: true });
  // `packagePath` counts on each file lying two folders below the package.
  await build({ ...COMMON, entryPoints: ['src/cli/main.ts'], outfile: 'dist/cli/main.js' });
  await build({
    ...COMMON,
    entryPoints: ['src/index.ts'],
    outfile: 'dist/library/index.js',
    external: EAGER_IN_LIBRARY,
  });
  writeFileSync('dist/index.js', "export * from './library/index.js';\n");
  await build({
    ...COMMON,
    entryPoints: workerModules().map((name) => ({ in: `src/${name}.ts`, out: `workers/${name}` })),
    outdir: 'dist',
    chunkNames: 'chunks/[hash]',
    splitting: true,
  });
}
