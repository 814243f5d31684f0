import { build, type Plugin } from 'esbuild';

const CLIENT = 'src/report/review/client';

/** The page shares modules with the rest, such as the TextGrid writer, but uses none of their parts that need Node. */
const withoutNode: Plugin = {
  name: 'without-node',
  setup: (bundler) => bundler.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

/** Bundles the script and the style sheet that every review page carries. */
export async function buildReviewClient(): Promise<void> {
  const { metafile } = await build({
    entryPoints: [`${CLIENT}/main.ts`, `${CLIENT}/style.css`],
    outdir: 'dist/review',
    bundle: true,
    minify: true,
    metafile: true,
    format: 'esm',
    target: 'es2022',
    plugins: [withoutNode],
  });
  const [needed] = Object.values(metafile.outputs).flatMap(({ imports }) => imports);
  if (needed) throw new Error(`The review page cannot use ${needed.path}`);
}
