import { type ChildProcess, spawn } from 'node:child_process';
import { Readable } from 'node:stream';
import { InputError } from '../core/errors.js';
import type { Seconds } from '../core/interval.js';
import { explainFailure, explainNoStart, type StreamKind } from './errors.js';
import { Pipe } from './pipe.js';

export interface FfmpegOptions {
  /** The file that errors name. */
  readonly name: string;
  /** Bytes for the standard input (`-i pipe:0`). */
  readonly input?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  readonly signal?: AbortSignal;
  /** Kills the program once it has kept its reader waiting this long. */
  readonly stall?: Seconds;
  /** The stream that the arguments map, so that its absence can be told from other failures. */
  readonly wanted?: StreamKind;
  readonly program?: 'ffmpeg' | 'ffprobe';
}

/** How long a decoder may give nothing before it counts as hung. */
export const STALL: Seconds = 60;

const COMMON_ARGUMENTS = {
  ffmpeg: ['-nostdin', '-v', 'error', '-filter_threads', '1', '-filter_complex_threads', '1'],
  ffprobe: ['-v', 'error'],
};
/** Characters kept from each end of the log: a damaged file can fill it without limit. */
const LOG_KEPT = 4096;

/**
 * A running ffmpeg. It cannot outlive its reader for long: when this thread or process dies, the pipe closes and
 * ffmpeg's next write fails.
 */
export class Ffmpeg {
  log = '';
  private readonly exited: Promise<void>;
  private failure: unknown;

  private constructor(
    readonly output: Pipe,
    private readonly child: ChildProcess,
    private readonly options: FfmpegOptions,
  ) {
    const { name, input, signal, stall, program = 'ffmpeg' } = options;
    const abort = (): void => this.fail(signal?.reason);
    const watch = stall === undefined ? undefined : this.watchForStall(stall);
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    child.on('error', (error) => this.fail(explainNoStart(name, program, error)));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      const log = this.log + text;
      this.log = log.slice(0, LOG_KEPT) + log.slice(LOG_KEPT).slice(-LOG_KEPT);
    });
    this.exited = new Promise((resolve) => {
      child.on('close', () => {
        clearInterval(watch);
        signal?.removeEventListener('abort', abort);
        resolve();
      });
    });
    if (input) this.feed(input);
  }

  /** The caller must `stop` it in the end. */
  static async start(args: readonly string[], options: FfmpegOptions): Promise<Ffmpeg> {
    const { input, signal, program = 'ffmpeg' } = options;
    signal?.throwIfAborted();
    const { pipe, writer } = await Pipe.open();
    try {
      const child = spawn(program, [...COMMON_ARGUMENTS[program], ...args], {
        stdio: [input ? 'pipe' : 'ignore', writer, 'pipe'],
        windowsHide: true,
      });
      return new Ffmpeg(pipe, child, options);
    } finally {
      writer.destroy();
    }
  }

  /** Waits for the exit, once the output has ended, and throws unless all went well. */
  async finish(): Promise<void> {
    await this.exited;
    const { name, signal, wanted } = this.options;
    signal?.throwIfAborted();
    if (this.failure) throw this.failure;
    const { exitCode, signalCode } = this.child;
    if (exitCode !== 0) throw explainFailure(name, this.log, `it ended with ${signalCode ?? exitCode}`, wanted);
  }

  async stop(): Promise<void> {
    this.kill();
    await this.exited;
  }

  private kill(): void {
    // Without a pid the program never started, and the signal would go to our own process group.
    if (this.child.pid !== undefined) this.child.kill('SIGKILL');
    this.child.stderr?.destroy();
    this.output.close();
  }

  private fail(reason: unknown): void {
    this.failure ??= reason;
    this.kill();
  }

  private feed(input: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): void {
    const source = input instanceof Readable ? input : Readable.from(input, { objectMode: false });
    // ffmpeg may rightly stop reading early. Its exit status tells.
    this.child.stdin?.on('error', () => {});
    if (this.child.stdin) source.on('error', (error) => this.fail(error)).pipe(this.child.stdin);
    this.child.on('close', () => source.destroy());
  }

  /** Counts ticks, not elapsed time, so that a suspended job or a sleeping laptop does not look like a hang. */
  private watchForStall(stall: Seconds): NodeJS.Timeout {
    const ticks = 10;
    let idle = 0;
    let received = 0;
    const check = (): void => {
      idle = this.output.starved && this.output.received === received ? idle + 1 : 0;
      received = this.output.received;
      if (idle === ticks)
        this.fail(new InputError(`${this.options.name}: ffmpeg gave nothing for ${stall} s and was stopped`));
    };
    return setInterval(check, (stall * 1000) / ticks).unref();
  }
}

/** Runs ffmpeg and yields its standard output, in blocks of `blockBytes` and a shorter last one. */
export async function* streamFfmpeg(
  args: readonly string[],
  options: FfmpegOptions,
  blockBytes = 64 * 1024,
): AsyncGenerator<Uint8Array> {
  const ffmpeg = await Ffmpeg.start(args, options);
  try {
    for (;;) {
      const block = new Uint8Array(blockBytes);
      const length = await ffmpeg.output.read(block);
      if (length > 0) yield block.subarray(0, length);
      if (length < blockBytes) break;
    }
    await ffmpeg.finish();
  } finally {
    await ffmpeg.stop();
  }
}

/** Runs ffmpeg to its end and returns its standard output. */
export async function runFfmpeg(args: readonly string[], options: FfmpegOptions): Promise<Buffer> {
  const blocks: Uint8Array[] = [];
  for await (const block of streamFfmpeg(args, options)) blocks.push(block);
  return Buffer.concat(blocks);
}
