import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { availableParallelism } from 'node:os';
import { indices } from '../../core/collections.js';

/** The cores that this process may use, starting with the one that the scheduler has chosen for it. */
function allowedCores(): number[] {
  const list = /Cpus_allowed_list:\s*(\S+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '';
  const cores = list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return indices(last - first + 1).map((offset) => first + offset);
  });
  const fieldsAfterName = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1)!.split(' ');
  const current = Math.max(0, cores.indexOf(Number(fieldsAfterName[36])));
  return [...cores.slice(current), ...cores.slice(0, current)];
}

/** Marks a core as taken for other runs. An abstract socket's name is free again however its process ends. */
function claim(core: number): Promise<boolean> {
  return new Promise((resolve) => {
    createServer((socket) => socket.destroy())
      .on('error', () => resolve(false))
      .listen(`\0vocalburst-core-${core}`, () => resolve(true))
      .unref();
  });
}

/**
 * Confines this process and its children to `jobs` cores, on Linux. Nothing less holds the limit: ffmpeg decodes
 * while we compute, and V8 compiles and collects garbage on threads of its own. Runs side by side take different
 * cores while there are any. It changes the whole process, so it is for the CLI and not for the library.
 */
export async function confineToCores(jobs: number): Promise<void> {
  if (process.platform !== 'linux' || jobs >= availableParallelism()) return;
  const allowed = allowedCores();
  const free: number[] = [];
  for (const core of allowed) if (free.length < jobs && (await claim(core))) free.push(core);
  const cores = [...new Set([...free, ...allowed])].slice(0, jobs);
  spawnSync('taskset', ['-a', '-p', '-c', cores.join(','), `${process.pid}`], { stdio: 'ignore' });
}
