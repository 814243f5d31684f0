import { duration, type Interval, type Seconds } from '../../../core/interval.js';

const CLOSEST: Seconds = 0.5;
const AT_FIRST: Seconds = 20;

/** The stretch of time that the timeline shows, across `width` pixels. */
export class View implements Interval {
  start: Seconds = 0;
  end: Seconds;
  width = 1;

  constructor(
    readonly whole: Interval,
    private readonly onChange: () => void,
  ) {
    this.end = Math.min(whole.end, AT_FIRST);
  }

  xOf(time: Seconds): number {
    return ((time - this.start) / duration(this)) * this.width;
  }

  timeAt(x: number): Seconds {
    return this.start + (x / this.width) * duration(this);
  }

  show(start: Seconds, length: Seconds = duration(this)): void {
    const shown = Math.min(this.whole.end, length);
    this.start = Math.max(0, Math.min(start, this.whole.end - shown));
    this.end = this.start + shown;
    this.onChange();
  }

  /** Magnifies, while `fixed` keeps its place. */
  zoom(factor: number, fixed: Seconds): void {
    const length = Math.max(CLOSEST, Math.min(this.whole.end, duration(this) / factor));
    this.show(fixed - ((fixed - this.start) * length) / duration(this), length);
  }

  /** Scrolls, if a span is not in view. */
  reveal({ start, end }: Interval): void {
    if (start < this.start || end > this.end) this.show(start - duration(this) / 8);
  }
}
