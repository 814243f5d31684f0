import { join } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UsageError } from '../core/errors.js';
import { packagePath } from '../core/package.js';
import { parseShard, type Shard } from '../pipeline/batch/shard.js';

export interface ClusterFlags {
  readonly shard?: Shard;
  readonly slurm?: boolean;
  readonly slurmTasks?: number;
  readonly sbatch?: readonly string[];
  readonly jobs?: number;
  readonly out?: string;
}

const DEFAULT_TASKS = 16;

function shardArgument(text: string): Shard {
  try {
    return parseShard(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function countArgument(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 up.');
  return Number(text);
}

/** Adds the flags that spread a command over several machines. */
export function addClusterOptions(command: Command): Command {
  return command
    .option('--shard <i/n>', 'do only part i of n; a last run without --shard combines the parts', shardArgument)
    .addOption(new Option('--slurm', 'submit as a Slurm job array and a merge; needs --out').conflicts('shard'))
    .option('--slurm-tasks <n>', `the size of the job array (default: up to ${DEFAULT_TASKS})`, countArgument)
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
  const { submit } = await import('../pipeline/slurm/submit.js');
  const words = process.argv.slice(2);
  const args = words.toSpliced(words.indexOf(command.name()), 1);
  const tasks = Math.max(1, Math.min(slurmTasks, units));
  const { arrayJob, mergeJob, folder } = await submit({
    command: [process.execPath, packagePath('dist', 'cli.js'), command.name()],
    args: args.toSpliced(args.indexOf('--slurm'), 1),
    tasks,
    folder: join(out, '.vocalburst'),
    sbatch: [...(jobs ? [`--cpus-per-task=${jobs}`] : []), ...sbatch],
  });
  console.error(`Submitted job array ${arrayJob} (${tasks} tasks) and merge job ${mergeJob}. Logs: ${folder}`);
  console.log(mergeJob);
}
