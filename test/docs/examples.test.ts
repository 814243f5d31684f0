// The manual's examples work: all of them parse, and those of the guides run.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/main.js';
import { packagePath } from '../../src/core/package.js';
import { recipe } from '../../src/index.js';
import { confineToCores } from '../../src/pipeline/pool/cores.js';
import { scratchFolder } from '../support/files.js';
import { blocksOf, everyCommand, found, PAGES } from './pages.js';
import { writeSamples } from './samples.js';

/** The other pages' examples need corpora that the project does not have. */
const GUIDES = [
  'README.md',
  ...['calls', 'corpora', 'experiments', 'recipes', 'formats'].map((name) => `docs/${name}.md`),
];

const root = scratchFolder();
const samples = join(root, 'samples');
const env = {
  ...process.env,
  PATH: [root, dirname(process.execPath), process.env.PATH].join(delimiter),
  VOCALBURST_CACHE: join(root, 'cache'),
};

const run = (program, args, cwd) =>
  promisify(execFile)(program, args, { cwd, env }).catch(({ message, stdout }) => expect.fail(message + stdout));
const codeOf = (page, kind) => blocksOf(page).flatMap((block) => (block.kind === kind ? block.code : []));

function folderFor(page) {
  const folder = join(root, 'pages', page);
  cpSync(samples, folder, { recursive: true });
  return folder;
}

/** The arguments of each call of vocalburst in a shell script. */
function callsIn(script) {
  const calls = found(script.replaceAll('\\\n', ' '), /(?:^|[|&] |=\S* )(?:vocalburst|scripts\/run) +([a-z].*)/gm);
  return calls.map((call) => {
    const words = found(call, /((?:'[^']*'|"[^"]*"|[^\s'"])+)/g);
    const end = words.findIndex((word) => /^[|>#&]/.test(word));
    return (end < 0 ? words : words.slice(0, end)).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  });
}

beforeAll(async () => {
  // On so little data, starting workers would be a large part of each command's cost.
  await confineToCores(1);
  symlinkSync(packagePath('dist/cli.js'), join(root, 'vocalburst'));
  await writeSamples(samples);
});

const calls = PAGES.flatMap((page) =>
  blocksOf(page)
    .filter(({ kind }) => kind.startsWith('sh'))
    .flatMap(({ code }) => callsIn(code).map((args) => [page, args.join(' '), args])),
);

test('the examples are found', () => {
  expect(calls.length).toBeGreaterThan(50);
  for (const page of GUIDES) expect(codeOf(page, 'sh'), page).not.toEqual([]);
});

test.each(calls)('%s: "%s" parses', async (_page, _line, args) => {
  const program = createProgram();
  const reached = [];
  for (const command of everyCommand(program).filter(({ commands }) => commands.length === 0))
    command.hook('preAction', () => reached.push(command.opts())).action(() => {});
  await program.parseAsync(args, { from: 'user' });
  expect(reached).toHaveLength(1);
  recipe({ set: reached[0].set });
});

test.each(GUIDES)('the shell examples of %s run', async (page) => {
  await run('bash', ['-euo', 'pipefail', '-c', codeOf(page, 'sh').join('')], folderFor(page));
});

test('the TypeScript examples compile strictly against the package, and run', async () => {
  const folder = folderFor('library');
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(packagePath(), join(folder, 'node_modules/vocalburst'));
  symlinkSync(packagePath('node_modules/@types'), join(folder, 'node_modules/@types'));
  const names = PAGES.flatMap((page) => codeOf(page, 'ts')).map((code, index) => {
    writeFileSync(join(folder, `example${index}.mts`), code);
    return `example${index}`;
  });
  expect(names).not.toEqual([]);
  const options = ['--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
  const compiler = packagePath('node_modules/typescript/bin/tsc');
  await run(process.execPath, [compiler, ...options, ...names.map((name) => `${name}.mts`)], folder);
  for (const name of names) expect((await run(process.execPath, [`${name}.mjs`], folder)).stderr).toBe('');
});
