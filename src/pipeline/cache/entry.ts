// An entry is one file: its bytes, its metadata as JSON, then a trailer that states both lengths. A file that was cut
// short has no valid trailer and counts as absent.
import { closeSync, fstatSync, futimesSync, openSync, readSync } from 'node:fs';
import { fileError, InputError } from '../../core/errors.js';

export interface Entry<Meta = unknown> {
  readonly meta: Meta;
  /** In bytes. */
  readonly size: number;
  /** A copy that starts at the start of its own buffer, so that any typed array can view it. */
  read(offset: number, length: number): Uint8Array;
  /** Optional: few descriptors are held in any case, and a later `read` opens the file again. */
  close(): void;
}

const MAGIC = 'vbcache1';
const TRAILER_BYTES = 24;
const MAX_OPEN = 32;

/** This thread's open entries, the least recently read first. */
const descriptors = new Map<Entry, number>();

/** What follows an entry's `size` bytes. */
export function entryEnding(size: number, meta: unknown): Uint8Array {
  const json = Buffer.from(JSON.stringify(meta ?? null));
  const trailer = Buffer.alloc(TRAILER_BYTES);
  trailer.writeDoubleLE(size, 0);
  trailer.writeDoubleLE(json.length, 8);
  trailer.write(MAGIC, 16);
  return Buffer.concat([json, trailer]);
}

function readAt(descriptor: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  for (let done = 0; done < length; ) {
    const count = readSync(descriptor, bytes, done, Math.min(length - done, 2 ** 30), offset + done);
    if (count === 0) throw new InputError('a cache entry was changed while in use; run the command again');
    done += count;
  }
  return bytes;
}

function readEnding<Meta>(descriptor: number): { size: number; meta: Meta } | undefined {
  const total = fstatSync(descriptor).size;
  if (total < TRAILER_BYTES) return undefined;
  const trailer = readAt(descriptor, total - TRAILER_BYTES, TRAILER_BYTES);
  const [size, metaBytes] = [trailer.readDoubleLE(0), trailer.readDoubleLE(8)];
  if (trailer.toString('latin1', 16) !== MAGIC || size + metaBytes + TRAILER_BYTES !== total) return undefined;
  return { size, meta: JSON.parse(readAt(descriptor, size, metaBytes).toString()) };
}

class FileEntry<Meta> implements Entry<Meta> {
  constructor(
    private readonly path: string,
    readonly size: number,
    readonly meta: Meta,
    descriptor: number,
  ) {
    this.hold(descriptor);
  }

  read(offset: number, length: number): Uint8Array {
    if (offset < 0 || length < 0 || offset + length > this.size)
      throw new RangeError(`bytes ${offset} to ${offset + length} lie outside a cache entry of ${this.size}`);
    try {
      const descriptor = descriptors.get(this) ?? openSync(this.path, 'r');
      this.hold(descriptor);
      return new Uint8Array(readAt(descriptor, offset, length).buffer);
    } catch (error) {
      throw fileError(this.path, error);
    }
  }

  close(): void {
    const descriptor = descriptors.get(this);
    descriptors.delete(this);
    if (descriptor !== undefined) closeSync(descriptor);
  }

  private hold(descriptor: number): void {
    descriptors.delete(this);
    descriptors.set(this, descriptor);
    if (descriptors.size > MAX_OPEN) descriptors.keys().next().value!.close();
  }
}

/** Opens an entry and marks it as used now. Nothing if it is absent, unreadable or damaged: it is then made again. */
export function openEntry<Meta>(path: string): Entry<Meta> | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const now = new Date();
    futimesSync(descriptor, now, now);
    const ending = readEnding<Meta>(descriptor);
    if (ending) return new FileEntry(path, ending.size, ending.meta, descriptor);
  } catch {}
  if (descriptor !== undefined) closeSync(descriptor);
  return undefined;
}
