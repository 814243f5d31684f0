import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../core/errors.js';
import { bytesOf } from '../../core/typed-arrays.js';

/** A second write within one tick of the file system's clock, which is 2 s at the coarsest, leaves the times alone. */
const SETTLE_MS = 2500;
const block = new Uint8Array(1 << 20);

export interface FileState {
  /** Changes with every write, even one that restores the time of modification, provided that it has `settled`. */
  readonly signature: string;
  readonly settled: boolean;
  readonly size: number;
}

export function fileState(file: string): FileState {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  if (!stats) throw new InputError(`${file}: no such file`);
  if (!stats.isFile())
    throw new InputError(`${file}: is ${stats.isDirectory() ? 'a folder' : 'a pipe or device'}, not a file`);
  return {
    signature: [resolve(file), stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join(':'),
    settled: Date.now() - Number(stats.ctimeMs) > SETTLE_MS,
    size: Number(stats.size),
  };
}

/** The SHA-256 of a file's whole content. */
export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  const descriptor = openSync(file, 'r');
  try {
    for (let length = readSync(descriptor, block); length > 0; length = readSync(descriptor, block)) {
      hash.update(block.subarray(0, length));
      if (length === block.length) await setImmediate();
    }
  } finally {
    closeSync(descriptor);
  }
  return hash.digest('hex');
}

function hashBytes(view: ArrayBufferView): string {
  return createHash('sha256').update(bytesOf(view)).digest('hex');
}

/** Gives JSON what it would otherwise lose or blur, and puts keys in order. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return { number: `${value}` };
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (ArrayBuffer.isView(value)) return { [value.constructor.name]: hashBytes(value) };
  if (value instanceof Map || value instanceof Set) return [...value];
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** 40 hex digits that stand for plain data, typed arrays included, whatever the order of its objects' keys. */
export function digest(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts, canonical)).digest('hex').slice(0, 40);
}
