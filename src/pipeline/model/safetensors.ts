// The safetensors container: a 64-bit length, a JSON header, then the tensors' little-endian bytes without gaps.

import * as z from 'zod';
import { bytesOf } from '../../core/typed-arrays.js';

export interface StoredTensor {
  readonly shape: readonly number[];
  readonly data: Float32Array | Uint8Array;
}

export interface Safetensors {
  readonly metadata: Readonly<Record<string, string>>;
  readonly tensors: ReadonlyMap<string, StoredTensor>;
}

const LENGTH_BYTES = 8;
const ARRAYS = { F32: Float32Array, U8: Uint8Array } as const;

const size = z.int().min(0);
const entrySchema = z.object({
  dtype: z.enum(['F32', 'U8']),
  shape: z.array(size),
  data_offsets: z.tuple([size, size]),
});
const headerSchema = z.object({ __metadata__: z.record(z.string(), z.string()).default({}) }).catchall(z.unknown());

export function encodeSafetensors({ metadata, tensors }: Safetensors): Buffer {
  // Floats come first, so that each lies at a multiple of four bytes.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  const header: Record<string, unknown> = { __metadata__: metadata };
  let offset = 0;
  for (const [name, { shape, data }] of ordered) {
    const dtype = data instanceof Float32Array ? 'F32' : 'U8';
    header[name] = { dtype, shape, data_offsets: [offset, offset + data.byteLength] };
    offset += data.byteLength;
  }
  const text = Buffer.from(JSON.stringify(header));
  const padding = Buffer.alloc(-text.length & (LENGTH_BYTES - 1), ' ');
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeBigUInt64LE(BigInt(text.length + padding.length));
  const bodies = ordered.map(([, { data }]) => bytesOf(data));
  return Buffer.concat([length, text, padding, ...bodies]);
}

/** Whether bytes begin as a safetensors file does. */
export function isSafetensors(bytes: Buffer): boolean {
  return bytes.toString('latin1', LENGTH_BYTES, LENGTH_BYTES + 1) === '{' && bytes.readUInt32LE(4) === 0;
}

/** Throws where the header or a tensor is cut short or contradicts itself. */
export function decodeSafetensors(bytes: Buffer): Safetensors {
  const start = LENGTH_BYTES + bytes.readUInt32LE(0);
  if (start > bytes.length) throw new Error('it is cut short');
  const { __metadata__: metadata, ...entries } = headerSchema.parse(
    JSON.parse(bytes.toString('utf8', LENGTH_BYTES, start)),
  );
  const tensors = new Map<string, StoredTensor>();
  let unclaimed = bytes.length - start;
  for (const [name, entry] of Object.entries(entries)) {
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = entrySchema.parse(entry);
    const count = shape.reduce((product, length) => product * length, 1);
    if (to - from !== count * ARRAYS[dtype].BYTES_PER_ELEMENT) throw new Error(`${name} does not fit its shape`);
    unclaimed -= to - from;
    if (unclaimed < 0 || start + to > bytes.length) throw new Error('it is cut short');
    tensors.set(name, {
      shape,
      data: new ARRAYS[dtype](new Uint8Array(bytes.subarray(start + from, start + to)).buffer),
    });
  }
  return { metadata, tensors };
}
