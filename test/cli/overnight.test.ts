// Batches through the real command line, under what a night or a cluster does to them.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { indices } from '../../src/core/collections.js';
import { packagePath } from '../../src/core/package.js';
import { Random } from '../../src/core/random.js';
import { maker, programsWith, sound } from '../media/support.js';
import { scratchFolder } from '../support/files.js';
import { mountSmallDisk } from '../support/small-disk.js';

const folder = scratchFolder();
const at = (...parts) => join(folder, ...parts);
const options = { cwd: folder, encoding: 'utf8', env: { ...process.env, VOCALBURST_CACHE: at('cache') } };
const CLI = packagePath('dist/cli.js');
const INPUTS = `it's $HOME; "100%j"`;
const EXTRACT = ['extract', INPUTS, '--features', 'audio', '--quiet', '--out'];
const FILES = 10;

const run = (...args) => spawnSync(process.execPath, [CLI, ...args], options);
const start = (...args) => spawn(process.execPath, [CLI, ...args], { ...options, stdio: 'ignore' });

function results(out) {
  const names = existsSync(at(out)) ? readdirSync(at(out)).filter((name) => name !== '.vocalburst') : [];
  return Object.fromEntries(names.map((name) => [name, readFileSync(at(out, name), 'utf8')]));
}

const stages = (out) => readdirSync(at(out, '.vocalburst')).filter((name) => name.startsWith('.'));

let expected: Record<string, string>;
/** Milliseconds, so that the kills spread over a few files on a machine of any speed. */
let perFile: number;
beforeAll(() => {
  mkdirSync(at(INPUTS));
  const wav = readFileSync(maker(folder)('clip.wav', sound(undefined, 2)));
  // A click at its own time makes each file, and so each result, different.
  for (const index of indices(FILES))
    writeFileSync(at(INPUTS, `${index}.wav`), Buffer.from(wav).fill(127, 1000 + 4000 * index, 1100 + 4000 * index));
  const begun = Date.now();
  expect(run(...EXTRACT, 'local', '--jobs', '1').status).toBe(0);
  perFile = (Date.now() - begun) / FILES;
  expected = results('local');
  expect(new Set(Object.values(expected)).size).toBe(FILES);
});

describe.runIf(process.platform === 'linux')('a batch', () => {
  it('loses and corrupts nothing in twenty kills at random moments', async () => {
    const random = new Random('kills');
    for (const round of indices(20)) {
      // Keeps work in hand. The random wait starts once the run has begun it, so that no kill is spent on start-up.
      if (Object.keys(results('killed')).length > FILES - 3) rmSync(at('killed'), { recursive: true });
      const before = results('killed');
      const child = start(...EXTRACT, 'killed', '--jobs', round % 5 === 0 ? '2' : '1');
      const exit = once(child, 'exit');
      await vi.waitFor(() => expect(stages('killed').join()).toContain(`-${child.pid}-`), {
        timeout: 60_000,
        interval: 10,
      });
      await setTimeout(random.uniform(0, 3 * perFile));
      child.kill(round % 4 === 3 ? 'SIGINT' : 'SIGKILL');
      await exit;
      expect(expected).toMatchObject(results('killed'));
      expect(results('killed')).toMatchObject(before);
      await vi.waitFor(() => expect(programsWith(at(INPUTS))).toEqual([]), 5000);
    }
    expect(run(...EXTRACT, 'killed').status).toBe(0);
    expect(results('killed')).toEqual(expected);
    expect(stages('killed')).toEqual([]);
  });

  it('stops at a full disk, and resumes once there is room', (context) => {
    mkdirSync(at('small'));
    const size = Math.round(3.5 * expected['0.csv'].length) + 16_384;
    mountSmallDisk(context, at('small'), size);
    const { status, stderr } = run(...EXTRACT, 'small', '--jobs', '1');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: .*(disk is full|no space).*resumes\.\n$/)]);
    expect(Object.keys(results('small'))).toEqual(['0.csv', '1.csv', '2.csv']);
    expect(expected).toMatchObject(results('small'));
    execFileSync('mount', ['-o', 'remount,size=10m', at('small')]);
    expect(run(...EXTRACT, 'small', '--jobs', '1').status).toBe(0);
    expect(results('small')).toEqual(expected);
  });
});

describe.skipIf(!existsSync('/usr/sbin/slurmd'))('on Slurm', () => {
  let cluster: ReturnType<typeof spawn>;
  const slurm = (program, ...args) => execFileSync(program, args, options).trim();
  const drained = () =>
    vi.waitFor(() => expect(slurm('squeue', '--noheader')).toBe(''), { timeout: 150_000, interval: 250 });

  beforeAll(async () => {
    // The cluster lasts until its command's input closes, as it does however the tests end.
    cluster = spawn(packagePath('scripts/slurm-cluster'), ['sh', '-c', 'echo "$SLURM_CONF"; cat'], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const { value } = await createInterface(cluster.stdout)[Symbol.asyncIterator]().next();
    expect(value).toMatch(/slurm.conf$/);
    options.env.SLURM_CONF = value;
  });

  afterAll(async () => {
    cluster.stdin.end();
    if (cluster.exitCode === null) await once(cluster, 'exit');
  });

  it('redoes the share of a killed task, and equals a local run', async () => {
    const out = `${INPUTS} out`;
    const { status, stdout, stderr } = run(...EXTRACT, out, '--slurm', '--slurm-tasks', '2', '--sbatch=--hold');
    expect(status, stderr).toBe(0);
    const [array, merge] = [/job array (\d+)/.exec(stderr)[1], stdout.trim()];
    slurm('scontrol', 'release', `${array}_1`);
    await vi.waitFor(() => expect(stages(out)).toHaveLength(1), { timeout: 60_000, interval: 10 });
    process.kill(Number(stages(out)[0].split('-')[2]), 'SIGKILL');
    slurm('scontrol', 'release', `${array}_2`);
    await vi.waitFor(() => expect(slurm('squeue', '--noheader', '--format=%i')).toBe(merge), {
      timeout: 60_000,
      interval: 250,
    });
    expect(Object.keys(results(out))).toEqual(expect.arrayContaining(['1.csv', '3.csv', '5.csv', '7.csv', '9.csv']));
    expect(Object.keys(results(out))).not.toContain('8.csv');
    slurm('scontrol', 'release', merge);
    await drained();
    expect(slurm('scontrol', 'show', 'job', merge)).toContain('JobState=COMPLETED');
    expect(results(out)).toEqual(expected);
    const logs = readdirSync(/Logs: (.*)/.exec(stderr)[1]);
    expect(logs).toEqual(expect.arrayContaining(['merge.log', 'shard-1.log', 'shard-2.log']));
  });

  it('gives the table of a local ablation', async () => {
    const rows = indices(FILES).flatMap((index) => {
      copyFileSync(at(INPUTS, `${index}.wav`), at(`${index}.wav`));
      const split = index < 6 ? 'train' : index < 8 ? 'dev' : 'test';
      return [`${index}.wav,0.1,0.9,low,s${index},${split}`, `${index}.wav,1.1,1.9,high,s${index},${split}`];
    });
    writeFileSync(at('labels.csv'), ['file,start,end,label,speaker,split', ...rows].join('\n'));
    const ablate = [
      'ablate',
      'labels.csv',
      '--recipe',
      'avic',
      '--features',
      'audio',
      '--set',
      'training.epochs=2',
      '--out',
    ];
    const table = (out) => JSON.parse(readFileSync(at(out, 'results.json'), 'utf8')).results;
    const submitted = run(...ablate, 'spread', '--slurm');
    expect(submitted.status, submitted.stderr).toBe(0);
    await drained();
    expect(run(...ablate, 'here', '--jobs', '1').status).toBe(0);
    expect(table('here')).toHaveLength(2);
    expect(table('spread')).toEqual(table('here'));
  });

  it('queues nothing when an option is wrong', () => {
    expect(run(...EXTRACT, 'x', '--slurm', '--features', 'adio').status).toBe(2);
    const { status, stderr } = run(...EXTRACT, 'x', '--slurm', '--sbatch=--partition=none');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/Slurm refused the job: .*partition/)]);
    expect(slurm('squeue', '--noheader')).toBe('');
  });
});
