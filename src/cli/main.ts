import { constants } from 'node:os';
import { Command, CommanderError } from 'commander';
import { InputError, UsageError } from '../core/errors.js';
import { packageVersion } from '../core/package.js';
import { confineToCores } from '../pipeline/pool/cores.js';
import { register as registerCache } from './cache.js';
import { interruption, progress, type RunFlags, say } from './context.js';
import { register as registerCorpus } from './corpus.js';
import { register as registerDetect } from './detect.js';
import { register as registerExperiments } from './experiments.js';
import { register as registerExtract } from './extract.js';
import { withExamples } from './flags.js';
import { register as registerModels } from './models.js';

const FAILED = 1;
const WRONG_USAGE = 2;
/** How long a command may take to tidy up after Ctrl-C. */
const GRACE_MS = 2000;

export function createProgram(): Command {
  const program = new Command('vocalburst')
    .description('Finds laughter, fillers and consent in recorded conversations, from voice and face.')
    .version(packageVersion)
    .exitOverride()
    .hook('preAction', async (_, command) => {
      const { jobs } = command.opts<RunFlags>();
      if (jobs !== undefined) await confineToCores(jobs);
    });
  for (const register of [
    registerDetect,
    registerExtract,
    registerModels,
    registerExperiments,
    registerCorpus,
    registerCache,
  ])
    register(program);
  return withExamples(program, 'detect call.mp4', 'help detect');
}

/** Lets the command stop its workers and remove its unfinished files, then ends with this status. */
function interrupt(status: number): void {
  process.exitCode = status;
  if (interruption.signal.aborted) process.exit();
  interruption.abort();
  setTimeout(() => process.exit(), GRACE_MS).unref();
}

function exitStatus(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const expected = error instanceof InputError || error instanceof UsageError;
  say(expected ? `error: ${error.message}` : `internal error: ${error instanceof Error ? error.stack : error}`);
  return error instanceof UsageError ? WRONG_USAGE : FAILED;
}

export async function main(): Promise<void> {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => interrupt(128 + constants.signals[signal]));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` has all that it wants.
    if (error.code !== 'EPIPE') say(`error: cannot write the results: ${error.message}`);
    if (!interruption.signal.aborted) interrupt(error.code === 'EPIPE' ? Number(process.exitCode ?? 0) : FAILED);
  });
  try {
    await createProgram().parseAsync();
  } catch (error) {
    progress.clear();
    if (!interruption.signal.aborted) process.exitCode = exitStatus(error);
  }
  progress.clear();
}
