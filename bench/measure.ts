import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** One piece of work, done by vocalburst and by a peer in the same run. */
export interface Row {
  readonly work: string;
  readonly peer: string;
  /** The ratio of the peer's time to ours that the project aims for. */
  readonly target: number;
  /** CPU seconds. */
  readonly ours: number;
  /** CPU seconds; absent when the peer is not installed. */
  readonly theirs?: number;
}

/** The least CPU seconds that this process spends on one of several runs of `work`. */
export async function bestCpu(work: () => unknown, runs = 5): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let run = 0; run < runs; run++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    best = Math.min(best, (user + system) / 1e6);
  }
  return best;
}

/** What a run of a program took, in seconds, its children included, and the last line of its standard error. */
export interface Cost {
  readonly wall: number;
  readonly cpu: number;
  readonly lastLine: string | undefined;
}

/** Runs a program, and discards its standard output. */
export function costOf(command: readonly string[], env: NodeJS.ProcessEnv): Cost {
  const { status, stderr } = spawnSync('bash', ['-c', 'time "$@" >/dev/null', 'bash', ...command], {
    encoding: 'utf8',
    env: { ...process.env, ...env, LC_ALL: 'C', TIMEFORMAT: '%3R %3U %3S' },
  });
  if (status !== 0) throw new Error(`${command[0]} failed: ${stderr}`);
  const [wall, user, system] = stderr.trimEnd().split(/\s/).slice(-3).map(Number);
  return { wall: wall!, cpu: user! + system!, lastLine: stderr.trimEnd().split('\n').at(-2) };
}

/** The least CPU seconds of several runs of a program. */
export function bestCommandCpu(
  command: readonly string[],
  runs = 3,
  env: () => NodeJS.ProcessEnv = () => ({}),
): number {
  return Math.min(...Array.from({ length: runs }, () => costOf(command, env()).cpu));
}

/** The Python that holds the peers: `BENCH_PYTHON`, or `python3`. Absent when it cannot import `module`. */
export function pythonWith(module: string): string | undefined {
  const python = process.env.BENCH_PYTHON ?? 'python3';
  return spawnSync(python, ['-c', `import ${module}`]).status === 0 ? python : undefined;
}

/** Runs `work` with an empty folder that is removed afterwards. */
export async function inScratchFolder<Result>(work: (folder: string) => Result | Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'vocalburst-bench-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
