// The public surface, as a program that has installed the package meets it.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/core/package.js';
import * as library from '../../src/index.js';
import { scratchFolder } from '../support/files.js';

const folder = scratchFolder();
const { InputError, UsageError, enableFastKernels, readResults, detectLive, ...commands } = library;

test.each(Object.entries({ ...commands, detectLive: (options) => detectLive(options).next() }))(
  '%s refuses an unknown option',
  async (_, command) => {
    const error = await (async () => command({ misspelt: 1 }))().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain('there is no key "misspelt"');
  },
);

const PROGRAM = `
import { ablate, compare, corpusCheck, evaluate, sweep, type AblateOptions, type CorpusStatistics, type Fault } from 'vocalburst';

const corpus = 'corpus.csv';
declare const unknownRecipe: AblateOptions;
declare function score(value: number | null | undefined): void;

score((await ablate({ corpus })).results[0]?.uar);
score((await ablate({ corpus, recipe: 'avic', set: { training: { epochs: 2 } } })).results[0]?.war);
score((await ablate({ corpus, recipe: 'sewa' })).results[0]?.uaauc);
// @ts-expect-error: the task is no longer that of the recipe.
score((await ablate({ corpus, recipe: 'avic', set: { task: 'frames' } })).results[0]?.uar);
// @ts-expect-error: a misspelt key.
await ablate({ corpus, recipe: 'avic', set: { trainig: {} } });
score((await compare({ corpus })).results[0]?.f1);
score((await sweep({ corpus })).results[0]?.score);
score((await evaluate({ corpus, against: 'second.csv' })).results[0].kappa);
for (const scores of [await evaluate({ corpus }), await ablate(unknownRecipe)])
  score(scores.kind === 'segments' ? scores.results[0]?.uar : scores.results[0]?.uaauc);

export const checked: { faults: readonly Fault[]; statistics: CorpusStatistics } = await corpusCheck({ corpus });
`;

test("a strict program gets results of the right kind without casts, and without Node's types", () => {
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(packagePath(), join(folder, 'node_modules', 'vocalburst'));
  writeFileSync(join(folder, 'program.mts'), PROGRAM);
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', target: 'es2022', types: [] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const compiler = packagePath('node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [compiler], { cwd: folder, encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
});
