// The manual points at things that exist, and its reference pages leave nothing out.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/main.js';
import { packagePath, packageVersion } from '../../src/core/package.js';
import * as library from '../../src/index.js';
import { recipeSchema } from '../../src/pipeline/recipes/schema.js';
import { EVENT_FORMATS } from '../../src/report/events/formats.js';
import { FEATURE_FORMATS } from '../../src/report/features/formats.js';
import { everyCommand, found, PAGES, proseOf, textOf } from './pages.js';

/** As GitHub makes them. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
const anchorsOf = (page) => found(proseOf(page), /^#+ (.*)/gm).map(anchorOf);
const unnamed = (names, page) => names.filter((name) => !proseOf(page).includes(`\`${name}\``));

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = found(proseOf(page), /(?:\]\(|src=")(?!https?:)([^)"]+)/g).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test.each(PAGES)('the source paths in %s exist', (page) => {
  const paths = found(textOf(page), /(?<![\w/.-])((?:src|test|bench|scripts|corpora|docs|models)\/[\w./-]*[\w/])/g);
  // A test filter leaves the ending out.
  expect(paths.filter((path) => ![path, `${path}.test.ts`].some((each) => existsSync(packagePath(each))))).toEqual([]);
});

test('the README lists every page of the manual', () => {
  const pages = PAGES.filter((page) => page.startsWith('docs/'));
  expect(pages.filter((page) => !textOf('README.md').includes(`](${page})`))).toEqual([]);
});

const sections = proseOf('docs/commands.md').split(/^#+ /m);
const flagsIn = (text) => found(text, /`(--[a-z-]+)/g);
const nameOf = (command) => (command.parent.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());
const commands = everyCommand(createProgram()).filter((command) => command.commands.length === 0);

test.each(commands.map((command) => [nameOf(command), command]))('%s is documented with its flags', (name, command) => {
  const own = sections.find((section) => new RegExp(`^\`${name}[ \`]`).test(section));
  expect(own).toBeDefined();
  const groups = sections.filter((section) => own.includes(`](#${anchorOf(section.split('\n')[0])})`));
  const documented = new Set([own, ...groups].flatMap(flagsIn));
  expect([...documented].sort()).toEqual(command.options.map(({ long }) => long).sort());
});

/** The keys of a schema, down to those that hold a value, a list or an optional object. */
function keysOf(schema, path = []) {
  const { shape } = schema.def.type === 'prefault' ? schema.unwrap() : schema;
  return shape ? Object.entries(shape).flatMap(([key, inner]) => keysOf(inner, [...path, key])) : [path.join('.')];
}

test('every recipe key is documented, and no other', () => {
  const keys = keysOf(recipeSchema);
  expect(unnamed(keys, 'docs/recipes.md')).toEqual([]);
  expect(keys).toEqual(expect.arrayContaining(found(proseOf('docs/recipes.md'), /^\| `(\w+\.[\w.]+)`/gm)));
});

test('every output format, export and dependency is documented', () => {
  const { dependencies, devDependencies } = JSON.parse(textOf('package.json'));
  const packages = Object.keys({ ...dependencies, ...devDependencies }).filter((name) => !name.startsWith('@types/'));
  expect(unnamed(Object.keys({ ...EVENT_FORMATS, ...FEATURE_FORMATS }), 'docs/formats.md')).toEqual([]);
  expect(unnamed(Object.keys(library), 'docs/library.md')).toEqual([]);
  expect(unnamed(packages, 'docs/dependencies.md')).toEqual([]);
});

test('the changelog, citation and install command name this release', () => {
  expect(textOf('CHANGELOG.md')).toContain(`## ${packageVersion}\n`);
  expect(textOf('CITATION.cff')).toContain(`\nversion: ${packageVersion}\n`);
  expect(textOf('README.md')).toContain(`vocalburst-${packageVersion}.tgz`);
});
