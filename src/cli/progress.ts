import type { SingleBar } from 'cli-progress';
import type { Progress } from '../core/tasks.js';

/** Work that ends sooner shows no bar, and does not pay for loading one. */
const PATIENCE_MS = 300;
const LOG_EVERY_MS = 15_000;

/** Nothing until there is a rate to go by. */
function timeLeft(seconds: number): string {
  if (!(seconds > 0)) return '';
  if (seconds < 90) return `, ${seconds} s left`;
  return seconds < 5400 ? `, ${Math.round(seconds / 60)} min left` : `, ${(seconds / 3600).toFixed(1)} h left`;
}

/** A bar on standard error for the step in hand, with the time left. In a log file it is a line now and then. */
export class ProgressDisplay {
  private latest: Progress | undefined;
  private shown: { readonly step: string; readonly bar: SingleBar } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private library: typeof import('cli-progress') | undefined;

  update(progress: Progress): void {
    this.latest = progress;
    if (this.library) this.draw();
    else this.timer ??= setTimeout(() => this.load(), process.stderr.isTTY ? PATIENCE_MS : LOG_EVERY_MS).unref();
  }

  /** Takes the bar off the screen, so that something else can be printed. The next update brings it back. */
  clear(): void {
    this.latest = undefined;
    this.shown?.bar.stop();
    this.shown = undefined;
  }

  /** Prints to the terminal that the bar is on, without tearing it. */
  makeRoom(): void {
    if (this.shown && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }

  private async load(): Promise<void> {
    this.library = await import('cli-progress');
    this.draw();
  }

  private draw(): void {
    if (!this.latest || !this.library) return;
    const { step, done, total } = this.latest;
    if (this.shown?.step !== step) {
      this.shown?.bar.stop();
      const bar = new this.library.SingleBar(
        {
          format: (
            { barCompleteString = '', barIncompleteString = '', barsize = 0 },
            { progress, eta, value, total },
          ) => {
            const filled = Math.round(progress * barsize);
            const bar = barCompleteString.slice(0, filled) + barIncompleteString.slice(filled, barsize);
            return `${step} ${bar} ${Math.floor(value)}/${total}${timeLeft(eta)}`;
          },
          barsize: 24,
          etaBuffer: 200,
          clearOnComplete: true,
          forceRedraw: true,
          linewrap: null,
          noTTYOutput: true,
          notTTYSchedule: LOG_EVERY_MS,
          gracefulExit: false,
        },
        this.library.Presets.shades_classic,
      );
      bar.start(total, done);
      this.shown = { step, bar };
    }
    this.shown.bar.setTotal(total);
    this.shown.bar.update(done);
  }
}
