import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UsageError } from '../core/errors.js';
import { packagePath } from '../core/package.js';
import { parseShard, type Shard } from '../pipeline/batch/shard.js';
import { print, say } from './context.js';
import { count } from './flags.js';

export interface ClusterFlags {
  readonly shard?: Shard;
  readonly slurm?: boolean;
  readonly slurmTasks?: number;
  readonly sbatch?: readonly string[];
  readonly jobs?: number;
  readonly out?: string;
}

const DEFAULT_TASKS = 16;
/** A shard with no work. Running it checks a command's options and model before anything is queued. */
export const EMPTY_SHARD: Shard = { index: 2 ** 31, count: 2 ** 31 };

function shardArgument(text: string): Shard {
  try {
    return parseShard(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** The arguments without the flags that only the submission takes. */
function withoutSlurmFlags(args: readonly string[]): string[] {
  const takesValue = (word = ''): boolean => word === '--slurm-tasks' || word === '--sbatch';
  return args.filter((word, at) => !/^--(slurm|slurm-tasks|sbatch)(=|$)/.test(word) && !takesValue(args[at - 1]));
}

/** Adds the flags that spread a command over several machines. */
export function addClusterOptions(command: Command): Command {
  return command
    .option('--shard <i/n>', 'do only part i of n; a last run without --shard combines the parts', shardArgument)
    .addOption(new Option('--slurm', 'submit as a Slurm job array and a merge; needs --out').conflicts('shard'))
    .option('--slurm-tasks <n>', `the size of the job array (default: up to ${DEFAULT_TASKS})`, count)
    .option(
      '--sbatch <option>',
      'an option for sbatch, such as --sbatch=--time=2:00:00; repeatable',
      (option: string, earlier: readonly string[] = []) => [...earlier, option],
    );
}

/** Submits the running command line again, without `--slurm`. `units` is the number of parts that its work has. */
export async function submitToSlurm(command: Command, units: number): Promise<void> {
  const { out, jobs, slurmTasks = DEFAULT_TASKS, sbatch = [] } = command.optsWithGlobals<ClusterFlags>();
  if (out === undefined) throw new UsageError('--slurm needs --out, a folder that every node can write');
  const { submit } = await import('../pipeline/batch/slurm.js');
  const words = process.argv.slice(2);
  const args = words.toSpliced(words.indexOf(command.name()), 1);
  const tasks = Math.max(1, Math.min(slurmTasks, units));
  const { arrayJob, mergeJob, folder } = await submit({
    command: [process.execPath, packagePath('dist', 'cli.js'), command.name()],
    args: withoutSlurmFlags(args),
    tasks,
    folder: join(out, '.vocalburst'),
    sbatch: [...(jobs ? [`--cpus-per-task=${jobs}`] : []), ...sbatch],
  });
  say(`Submitted job array ${arrayJob} (1-${tasks}) and merge job ${mergeJob}. Logs: ${folder}`);
  await print(`${mergeJob}\n`);
}
