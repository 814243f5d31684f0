import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { fileError, InputError, messageOf } from '../../core/errors.js';
import { shellWord } from '../../core/shell.js';

export interface Submission {
  /** The program and its subcommand. It must take `--shard` and `--jobs`. */
  readonly command: readonly string[];
  /** The rest of the command line. Its own `--jobs`, if any, prevails over the task's number of CPUs. */
  readonly args: readonly string[];
  /** The size of the job array. */
  readonly tasks: number;
  /** A folder that every node can write. Each submission puts its scripts and logs in a new subfolder. */
  readonly folder: string;
  /** Further arguments for both calls of `sbatch`, such as `--time=2:00:00`. */
  readonly sbatch?: readonly string[];
}

export interface Submitted {
  readonly arrayJob: string;
  readonly mergeJob: string;
  /** Holds the two scripts and the logs. */
  readonly folder: string;
}

function script({ command, args }: Submission, extra: readonly string[]): string {
  const words = [...command.map(shellWord), `--jobs="\${SLURM_CPUS_PER_TASK:-1}"`, ...extra, ...args.map(shellWord)];
  return `#!/bin/sh\ncd ${shellWord(process.cwd())} || exit\nexec ${words.join(' ')}\n`;
}

async function slurm(program: string, args: readonly string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args)).stdout.trim();
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    if (code === 'ENOENT')
      throw new InputError(`${program} is not on the PATH; submit from a login node, or use --shard i/n`);
    throw new InputError(`Slurm refused the job: ${(stderr || messageOf(error)).trim().replaceAll('\n', '; ')}`);
  }
}

/**
 * Submits a command as a job array in which each task does one shard, and then once more whole, to start when the
 * array has ended in any way. That last run finds the shards' results, redoes what a killed task left undone, and
 * writes the combined result.
 */
export async function submit(submission: Submission): Promise<Submitted> {
  const { tasks, sbatch = [] } = submission;
  const folder = writeScripts(submission);
  const start = async (name: string, log: string, options: readonly string[]): Promise<string> => {
    const output = join(folder.replaceAll('%', '%%'), log);
    const defaults = [`--job-name=vocalburst-${name}`, `--output=${output}`];
    const reply = await slurm('sbatch', [...defaults, ...sbatch, ...options, '--parsable', join(folder, `${name}.sh`)]);
    // A site's plugins may print lines first, and a federation adds ";CLUSTER".
    return reply.split('\n').at(-1)!.split(';')[0]!;
  };
  const arrayJob = await start('shard', 'shard-%a.log', [`--array=1-${tasks}`]);
  try {
    return { arrayJob, mergeJob: await start('merge', 'merge.log', [`--dependency=afterany:${arrayJob}`]), folder };
  } catch (error) {
    await slurm('scancel', [arrayJob]);
    throw error;
  }
}

function writeScripts(submission: Submission): string {
  try {
    mkdirSync(submission.folder, { recursive: true });
    const folder = mkdtempSync(resolve(submission.folder, 'slurm-'));
    writeFileSync(join(folder, 'shard.sh'), script(submission, [`--shard="$SLURM_ARRAY_TASK_ID/${submission.tasks}"`]));
    writeFileSync(join(folder, 'merge.sh'), script(submission, []));
    return folder;
  } catch (error) {
    throw fileError(submission.folder, error);
  }
}
