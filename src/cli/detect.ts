import type { Command } from 'commander';
import type { DetectOptions, DetectResult } from '../commands/detect.js';
import { UsageError } from '../core/errors.js';
import { addClusterOptions, type ClusterFlags, EMPTY_SHARD, submitToSlurm } from './cluster.js';
import { fail, print, printFile, type RunFlags, runOptions, say } from './context.js';
import { LIST_FLAG, list, MODEL_FLAG, SENSITIVITY_FLAG, withExamples, withRunFlags } from './flags.js';

type DetectFlags = DetectOptions & RunFlags & ClusterFlags & { readonly format?: DetectOptions['formats'] };

async function runDetect(inputs: string[], flags: DetectFlags, command: Command): Promise<void> {
  const { format: formats, slurm, slurmTasks, sbatch, ...options } = flags;
  const { listInputs } = await import('../pipeline/batch/inputs.js');
  const countInputs = async (): Promise<number> => (await listInputs(inputs, { list: flags.list })).length;
  const printing = flags.out === undefined;
  if (printing && flags.posteriors && (await countInputs()) > 1)
    throw new UsageError('The posteriors of several inputs need --out.');
  const { detect } = await import('../commands/detect.js');
  const { EVENT_HEADER, eventRows } = await import('../report/events/formats.js');
  let header = EVENT_HEADER;
  const onResult = async (result: DetectResult): Promise<void> => {
    if (result.failure !== undefined) return fail(result.failure);
    for (const note of result.notes) say(note);
    if (!printing) return;
    if (flags.posteriors) return printFile(result.files[0]!);
    await print(header + eventRows(result.input, result.events));
    header = '';
  };
  await detect({
    ...runOptions(options),
    inputs,
    formats: printing ? [] : formats,
    onResult,
    ...(slurm && { shard: EMPTY_SHARD }),
  });
  if (slurm) await submitToSlurm(command, await countInputs());
}

export function register(program: Command): void {
  const command = program
    .command('detect')
    .description('find laughter, fillers and consent in recordings')
    .argument('[inputs...]', 'files, folders or globs')
    .option(...MODEL_FLAG)
    .option('--out <folder>', 'write a file for each input there; the same command resumes')
    .option('--format <list>', 'default: csv', list)
    .option('--posteriors', "give each class's score for every 10 ms")
    .option(...SENSITIVITY_FLAG)
    .option('--audio-only', 'skip the faces')
    .option(...LIST_FLAG)
    .action(runDetect);
  withExamples(addClusterOptions(withRunFlags(command)), 'detect call.mp4', 'detect recordings --out events --jobs 4');
}
