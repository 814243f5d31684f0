import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, statSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { clearCache, showCache } from '../../src/commands/cache.js';
import { indices } from '../../src/core/collections.js';
import { sliceFrames } from '../../src/core/frames.js';
import { packagePath } from '../../src/core/package.js';
import { Cache } from '../../src/pipeline/cache/cache.js';
import { cachedFrames } from '../../src/pipeline/cache/frames.js';
import { withWorkspace } from '../../src/pipeline/workspace.js';
import { scratchFolder } from '../support/files.js';
import { mountSmallDisk } from '../support/small-disk.js';

const scratch = scratchFolder();
const fresh = () => mkdtempSync(join(scratch, 'cache-'));
const has = (cache, name) => cache.open(cache.key(name)) !== undefined;
const wait = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

function put(cache, name, bytes = 1000, options = {}) {
  const writer = cache.create(cache.key(name), options);
  writer.append(new Uint8Array(bytes).fill(7));
  writer.commit({ name });
}

afterEach(() => vi.useRealTimers());

describe('keys and fingerprints', () => {
  it('tell all values apart, but not the order of keys', () => {
    const cache = new Cache({ folder: fresh() });
    expect(cache.key({ a: 1, b: { c: 2, d: 3 } })).toBe(cache.key({ b: { d: 3, c: 2 }, a: 1 }));
    const values = [
      null,
      Number.NaN,
      Number.POSITIVE_INFINITY,
      '1',
      1,
      [1],
      Float32Array.of(1),
      Float32Array.of(2),
      new Map([[1, 2]]),
      {},
    ];
    expect(new Set(values.map((value) => cache.key(value))).size).toBe(values.length);
  });

  it('notice a change that keeps the size and the time of modification', async () => {
    const cache = new Cache({ folder: fresh() });
    const file = join(scratch, 'large');
    for (const value of [1, 2]) {
      const bytes = Buffer.alloc(1_500_000).fill(value, 1_200_000, 1_200_001);
      writeFileSync(file, bytes);
      utimesSync(file, 1000, 1000);
      wait(10);
      const hash = createHash('sha256').update(bytes).digest('hex');
      expect([await cache.fingerprint(file), await cache.fingerprint(file)]).toEqual([hash, hash]);
      expect(showCache({ folder: cache.options.folder }).entries).toBe(value);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  });
});

describe('an entry', () => {
  it('appears only when committed, and only to its owner', () => {
    const cache = new Cache({ folder: join(fresh(), 'new') });
    const writer = cache.create(cache.key('a'));
    writer.append(Float32Array.of(1, 2, 3).subarray(1));
    expect(has(cache, 'a')).toBe(false);
    writer.commit({ rows: 2 });
    writer.discard();
    const entry = new Cache({ folder: cache.options.folder }).open(cache.key('a'));
    expect([entry.meta, entry.size, ...new Float32Array(entry.read(4, 4).buffer)]).toEqual([{ rows: 2 }, 8, 3]);
    for (const path of readdirSync(cache.options.folder, { recursive: true }))
      expect(statSync(join(cache.options.folder, path)).mode & 0o77).toBe(0);
  });

  it('counts as absent once it is cut short', () => {
    const cache = new Cache({ folder: fresh() });
    put(cache, 'a');
    truncateSync(cache.store.files()[0].path, 500);
    expect(has(cache, 'a')).toBe(false);
  });

  it.runIf(process.platform === 'linux')('holds no descriptor for long', () => {
    const cache = new Cache({ folder: fresh() });
    put(cache, 'a');
    const before = readdirSync('/proc/self/fd').length;
    const entries = indices(2000).map(() => cache.open(cache.key('a')));
    expect(entries.every((entry) => entry.read(999, 1)[0] === 7)).toBe(true);
    expect(readdirSync('/proc/self/fd').length - before).toBeLessThan(40);
  });

  it('of frames gives any range as the frames themselves do', async () => {
    const cache = new Cache({ folder: fresh() });
    const valid = Uint8Array.from(indices(40), (row) => Number(row % 7 > 2));
    const frames = { rate: 25, first: 5, rows: 40, columns: ['x', 'y'], data: Float32Array.from(indices(80)), valid };
    const produce = vi.fn(() =>
      [
        [0, 5],
        [5, 13],
        [13, 45],
      ].map(([from, to]) => sliceFrames(frames, { from, to })),
    );
    await cachedFrames(cache, cache.key('f'), produce);
    const stored = await cachedFrames(cache, cache.key('f'), produce);
    expect(produce).toHaveBeenCalledOnce();
    const property = fc.property(fc.nat(60), fc.nat(60), (from, to) => {
      expect(stored.read({ from, to })).toEqual(sliceFrames(frames, { from, to }));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('eviction', () => {
  it('takes the least recently used, but nothing that a running command has used', () => {
    const folder = fresh();
    const earlier = new Cache({ folder });
    for (const name of ['a', 'b', 'c', 'd']) {
      put(earlier, name);
      wait(60);
    }
    earlier.end();
    const running = new Cache({ folder });
    const entry = running.open(running.key('a'));
    entry.close();
    expect(running.store.trim(3500)).toHaveLength(1);
    expect(has(running, 'b')).toBe(false);
    expect(clearCache({ folder })).toMatchObject({ removed: { entries: 2 }, inUse: { entries: 1 } });
    expect(entry.read(0, 1)[0]).toBe(7);
  });

  it('keeps the limit when a run ends or releases its entries', () => {
    const cache = new Cache({ folder: fresh(), limit: 2500 });
    for (const name of ['a', 'b', 'c']) put(cache, name);
    wait(60);
    cache.release(Date.now());
    expect(showCache({ folder: cache.options.folder }).entries).toBe(2);
    for (const name of ['d', 'e', 'f']) put(cache, name);
    cache.end();
    expect(showCache({ folder: cache.options.folder }).entries).toBe(2);
  });

  it('makes room on a full disk, and says so when it cannot', (context) => {
    const folder = fresh();
    mountSmallDisk(context, folder, 300_000);
    const earlier = new Cache({ folder });
    put(earlier, 'old', 200_000);
    earlier.end();
    wait(60);
    const cache = new Cache({ folder });
    put(cache, 'new', 200_000);
    expect(() => put(cache, 'more', 200_000)).toThrow(/cannot write to the cache, .*no space left/);
    put(cache, 'small', 50_000);
    expect(['old', 'new', 'more', 'small'].filter((name) => has(cache, name))).toEqual(['new', 'small']);
  });

  it("leaves the user's files in the same folder", () => {
    const folder = fresh();
    writeFileSync(join(folder, 'thesis.entry'), 'mine');
    const cache = new Cache({ folder });
    put(cache, 'a');
    cache.end();
    expect(clearCache({ folder }).removed.entries).toBe(1);
    expect(readdirSync(folder)).toContain('thesis.entry');
  });
});

describe('face images', () => {
  it.each([false, true])('outlast a run, even a failed one, only if asked: %s', async (keepFaces) => {
    const folder = fresh();
    const run = withWorkspace({ jobs: 1, cache: { folder, keepFaces } }, async ({ cache }) => {
      put(cache, 'face', 10, { faceImages: true });
      throw new Error(`seen by a worker: ${has(new Cache(cache.options), 'face')}`);
    });
    await expect(run).rejects.toThrow('seen by a worker: true');
    expect(showCache({ folder }).faceImages.entries).toBe(Number(keepFaces));
  });

  it('of a killed run go when the next one starts', async () => {
    const folder = fresh();
    const script = `import(${JSON.stringify(packagePath('dist/pipeline/cache/cache.js'))}).then(({ Cache }) => {
      const cache = new Cache();
      cache.create(cache.key(1), { faceImages: true }).commit({});
      cache.create(cache.key(2)).append(new Uint8Array(9));
      process.kill(process.pid, 'SIGKILL');
    })`;
    spawnSync(process.execPath, ['-e', script], { env: { VOCALBURST_CACHE: folder } });
    const left = () => readdirSync(folder, { recursive: true }).filter((path) => /\.(entry|part)$/.test(path));
    expect(left()).toHaveLength(2);
    await withWorkspace({ jobs: 1, cache: folder }, async () => {});
    expect(left()).toEqual([]);
  });
});
