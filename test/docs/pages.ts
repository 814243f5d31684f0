// The project's Markdown pages, and the parts of them that tests check.
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { packagePath } from '../../src/core/package.js';

export const PAGES = globSync(['*.md', 'docs/*.md', 'corpora/**/*.md'], { cwd: packagePath() }).sort();

const FENCED = /^```(.*)\n([\s\S]*?)^```$/gm;

export const textOf = (page) => readFileSync(packagePath(page), 'utf8');

/** A page without its code blocks. */
export const proseOf = (page) => textOf(page).replace(FENCED, '');

/** A page's code blocks. `kind` is all that follows the opening fence, such as `sh not-run`. */
export const blocksOf = (page) => [...textOf(page).matchAll(FENCED)].map(([, kind, code]) => ({ kind, code }));

/** The first group of each match. */
export const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** A command and all below it. */
export const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];
