import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { fileError, InputError } from '../core/errors.js';
import type { Flow } from '../core/frames.js';
import type { Seconds } from '../core/interval.js';
import { watchForStall } from '../core/stall.js';
import { explainFailure, notInstalled, type StreamKind } from './errors.js';
import { Pipe } from './pipe.js';

export interface FfmpegOptions {
  /** The file that errors name. */
  readonly name: string;
  /** Bytes for the standard input (`-i pipe:0`). */
  readonly input?: Flow<Uint8Array>;
  readonly signal?: AbortSignal;
  /** Kills the program once it has kept its reader waiting this long. */
  readonly stall?: Seconds;
  /** The stream that the arguments map, so that its absence can be told from other failures. */
  readonly wanted?: StreamKind;
  /** Takes the whole log, as it comes. */
  readonly onLog?: (text: string) => void;
  readonly program?: 'ffmpeg' | 'ffprobe';
}

/** How long a decoder may give nothing before it counts as hung. */
export const STALL: Seconds = 30;

const COMMON_ARGUMENTS = {
  ffmpeg: ['-nostdin', '-v', 'error', '-filter_threads', '1', '-filter_complex_threads', '1'],
  ffprobe: ['-v', 'error'],
};
/** Characters kept from each end of the log: a damaged file can fill it without limit. */
const LOG_KEPT = 4096;
/** A launcher's exit status when the program does not exist. */
const NOT_FOUND = 127;

let launcher: readonly string[] | undefined;

/**
 * A command that the kernel kills when this thread dies, where util-linux can ask for that. Elsewhere the program
 * ends at its next write, as its pipe has closed.
 */
function tiedToThread(command: readonly string[]): string[] {
  const tie = ['--pdeathsig', 'KILL'];
  launcher ??= spawnSync('setpriv', [...tie, 'true'], { stdio: 'ignore' }).status === 0 ? ['setpriv', ...tie] : [];
  return [...launcher, ...command];
}

/** A running ffmpeg. */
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
    const watch =
      stall === undefined
        ? undefined
        : watchForStall(
            stall,
            () => (output.starved ? output.received : undefined),
            () => this.fail(new InputError(`${name}: ffmpeg gave nothing for ${stall} s and was stopped`)),
          );
    signal?.addEventListener('abort', abort);
    if (signal?.aborted) abort();
    child.on('error', (error: NodeJS.ErrnoException) =>
      this.fail(error.code === 'ENOENT' ? notInstalled(name, program) : fileError(program, error)),
    );
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      options.onLog?.(text);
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
      const [command, ...rest] = tiedToThread([program, ...COMMON_ARGUMENTS[program], ...args]);
      const child = spawn(command!, rest, {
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
    const { name, signal, wanted, program = 'ffmpeg' } = this.options;
    signal?.throwIfAborted();
    if (this.failure) throw this.failure;
    const { exitCode, signalCode } = this.child;
    if (exitCode === NOT_FOUND && this.log.startsWith('setpriv')) throw notInstalled(name, program);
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

  private feed(input: Flow<Uint8Array>): void {
    const source = Readable.from(input, { objectMode: false });
    // ffmpeg may rightly stop reading early. Its exit status tells.
    this.child.stdin?.on('error', () => {});
    if (this.child.stdin) source.on('error', (error) => this.fail(error)).pipe(this.child.stdin);
    this.child.on('close', () => source.destroy());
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
