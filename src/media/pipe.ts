import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileError } from '../core/errors.js';

const SPILL_BYTES = 32 * 1024;
/** A socket's whole path must fit in 104 bytes. */
const MAX_PARENT_BYTES = 90;

function socketFolder(): string {
  const parent = process.platform === 'win32' || Buffer.byteLength(tmpdir()) <= MAX_PARENT_BYTES ? tmpdir() : '/tmp';
  try {
    return mkdtempSync(join(parent, 'vb-'));
  } catch (error) {
    throw fileError(`the temporary folder ${parent}`, error);
  }
}

/**
 * Carries a child's output straight into the reader's memory. A child's own `stdout` allocates a buffer for every
 * 64 KiB, which for pictures costs nearly as much as decoding them; only a socket that we connect takes `onread`.
 */
export class Pipe {
  private readonly socket: Socket;
  /** Takes the first read after a pause, because Node asks where that read will go before anyone wants it. */
  private readonly spill = new Uint8Array(SPILL_BYTES);
  private spilt = this.spill.subarray(0, 0);
  /** The part of the reader's memory that is still to be filled. */
  private wanted: Uint8Array = this.spilt;
  private wake: (() => void) | undefined;
  private ended = false;
  /** Bytes received so far. */
  received = 0;

  private constructor(path: string) {
    this.socket = connect({
      path,
      onread: {
        buffer: () => (this.wanted.length > 0 ? this.wanted : this.spill),
        callback: (length, buffer) => this.accept(length, buffer),
      },
    });
    // 'close' follows every error, and the writer's exit status tells whether its output was whole.
    this.socket.on('error', () => {});
    this.socket.on('close', () => {
      this.ended = true;
      this.wake?.();
    });
  }

  /** A pipe, and its other end, to be given to a child process and then destroyed. */
  static async open(): Promise<{ pipe: Pipe; writer: Socket }> {
    const folder = socketFolder();
    const path = join(process.platform === 'win32' ? '\\\\?\\pipe' : '', folder, 'p');
    const server = createServer({ pauseOnConnect: true });
    try {
      await once(server.listen({ path, exclusive: true }), 'listening');
      const pipe = new Pipe(path);
      const [writer] = await once(server, 'connection');
      return { pipe, writer };
    } finally {
      server.close();
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /** Whether a reader is waiting for the writer. */
  get starved(): boolean {
    return this.wake !== undefined;
  }

  /** Fills `target`, and returns the number of bytes, which is less than its length only at the end. */
  async read(target: Uint8Array): Promise<number> {
    this.wanted = target;
    this.drainSpill();
    if (this.wanted.length > 0 && !this.ended) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        this.socket.resume();
      });
      this.wake = undefined;
    }
    return target.length - this.wanted.length;
  }

  close(): void {
    this.socket.destroy();
  }

  /** Returns whether to go on reading. */
  private accept(length: number, buffer: Uint8Array): boolean {
    this.received += length;
    if (buffer === this.spill) {
      this.spilt = this.spill.subarray(0, length);
      this.drainSpill();
    } else this.wanted = this.wanted.subarray(length);
    if (this.wanted.length > 0) return true;
    this.wake?.();
    return false;
  }

  private drainSpill(): void {
    const length = Math.min(this.spilt.length, this.wanted.length);
    this.wanted.set(this.spilt.subarray(0, length));
    this.wanted = this.wanted.subarray(length);
    this.spilt = this.spilt.subarray(length);
  }
}
