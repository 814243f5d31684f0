import { join } from 'node:path';
import type { Results } from '../pipeline/results.js';
import type { ClusterFlags } from './cluster.js';
import { commandLine, print, printJson, progress, type RunFlags, runOptions, say } from './context.js';

export interface ReportFlags extends RunFlags, ClusterFlags {
  readonly json?: boolean;
}

/** Runs a command that gives results, and prints them. */
export async function report<Options>(
  flags: Options & ReportFlags,
  run: (options: Options) => Promise<Results>,
): Promise<void> {
  const { json, slurm, slurmTasks, sbatch, ...options } = flags;
  const results = await run({ ...runOptions(options), command: commandLine() } as Options);
  progress.clear();
  if (flags.shard)
    return say(
      `Shard ${flags.shard.index}/${flags.shard.count} is done. Run the command without --shard to combine the parts.`,
    );
  const { terminalReport } = await import('../report/terminal.js');
  await (json ? printJson(results) : print(terminalReport(results)));
  if (flags.out !== undefined) say(`Report: ${join(flags.out, 'report.html')}`);
}
