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

/** The least CPU seconds of several runs of a program, its children included. Its standard output is discarded. */
export function bestCommandCpu(
  command: readonly string[],
  runs = 3,
  env: () => NodeJS.ProcessEnv = () => ({}),
): number {
  const seconds = Array.from({ length: runs }, () => {
    const { status, stderr } = spawnSync('bash', ['-c', 'time "$@" >/dev/null', 'bash', ...command], {
      encoding: 'utf8',
      env: { ...process.env, ...env(), LC_ALL: 'C', TIMEFORMAT: '%3U %3S' },
    });
    if (status !== 0) throw new Error(`${command[0]} failed: ${stderr}`);
    const [user, system] = stderr.trimEnd().split(/\s/).slice(-2).map(Number);
    return user! + system!;
  });
  return Math.min(...seconds);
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
