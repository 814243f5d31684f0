import type { Command } from 'commander';
import type { ExtractOptions, ExtractResult } from '../commands/extract.js';
import { UsageError } from '../core/errors.js';
import { addClusterOptions, type ClusterFlags, EMPTY_SHARD, submitToSlurm } from './cluster.js';
import { fail, printFile, type RunFlags, runOptions, sayWhere } from './context.js';
import { FACE_MODEL_FLAG, LIST_FLAG, withExamples, withRunFlags } from './flags.js';

async function runExtract(
  inputs: string[],
  flags: ExtractOptions & RunFlags & ClusterFlags,
  command: Command,
): Promise<void> {
  const { slurm, slurmTasks, sbatch, ...options } = flags;
  const { extract, extractInputs, formatOf } = await import('../commands/extract.js');
  const countInputs = async (): Promise<number> => (await extractInputs({ ...options, inputs })).length;
  if (flags.out === undefined && !slurm && (await countInputs()) > 1)
    throw new UsageError('The features of several inputs need --out, a folder.');

  const onResult = async (result: ExtractResult): Promise<void> => {
    if (result.failure !== undefined) fail(result.failure);
    else if (flags.out === undefined) await printFile(result.file);
  };
  if (slurm && formatOf(flags.out)) throw new UsageError(`--slurm needs a folder as --out, and not ${flags.out}.`);
  const results = await extract({ ...runOptions(options), inputs, onResult, ...(slurm && { shard: EMPTY_SHARD }) });
  if (slurm) await submitToSlurm(command, await countInputs());
  else if (flags.out !== undefined && !formatOf(flags.out) && !flags.quiet) sayWhere(flags.out, results);
}

export function register(program: Command): void {
  const command = program
    .command('extract')
    .description('write the audio and face features of recordings or stills')
    .argument('[inputs...]', 'files, folders or globs')
    .requiredOption('--features <set>', 'audio, compare, mel, landmarks, shape, appear or pose, joined by +')
    .option('--model <file>', "use this model's Shape and Appear bases (default: fit them to each input)")
    .option(...FACE_MODEL_FLAG)
    .option('--out <path>', 'a file whose ending is a format, or a folder for a file for each input')
    .option('--format <name>', 'csv, npy, parquet or arff (default: the ending of --out, or csv)')
    .option(...LIST_FLAG)
    .action(runExtract);
  withExamples(
    addClusterOptions(withRunFlags(command)),
    'extract call.mp4 --features landmarks > points.csv',
    'extract recordings --features compare --out features',
  );
}
