// What every command's action runs in: progress and messages on standard error, and a signal for Ctrl-C.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { shellWord } from '../core/shell.js';
import { counted, printable } from '../core/wording.js';
import type { RunOptions } from '../pipeline/workspace.js';
import { ProgressDisplay } from './progress.js';

export interface RunFlags {
  readonly jobs?: number;
  readonly quiet?: boolean;
}

export const progress: ProgressDisplay = new ProgressDisplay();
export const interruption: AbortController = new AbortController();

/** Prints lines on standard error. */
export function say(message: string): void {
  progress.makeRoom();
  console.error(message.split('\n').map(printable).join('\n'));
}

/** Writes results on standard output, at the pace of whoever reads them. */
export async function print(chunk: string | Uint8Array): Promise<void> {
  if (process.stdout.isTTY) progress.makeRoom();
  if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
}

export function printJson(value: unknown): Promise<void> {
  return print(`${JSON.stringify(value, null, 2)}\n`);
}

export async function printFile(path: string): Promise<void> {
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) await print(chunk);
}

/** Names an input that failed, and lets the rest go on. */
export function fail(failure: string): void {
  say(`error: ${failure}`);
  process.exitCode = 1;
}

/** Ends a batch by saying how much of it is done, and where. */
export function sayWhere(folder: string, results: readonly { readonly failure?: string }[]): void {
  const done = results.filter(({ failure }) => failure === undefined).length;
  progress.clear();
  if (done > 0) say(`Done: ${done} of ${counted(results.length, 'input')}, in the folder ${folder}`);
}

/** A command's flags as the options of its library function. */
export function runOptions<Flags extends RunFlags>({ quiet, ...flags }: Flags): Omit<Flags, 'quiet'> & RunOptions {
  return {
    ...flags,
    signal: interruption.signal,
    onProgress: quiet ? undefined : (step) => progress.update(step),
    onMessage: say,
  };
}

/** The command line as a shell would take it again. */
export function commandLine(): string {
  return ['vocalburst', ...process.argv.slice(2).map(shellWord)].join(' ');
}
