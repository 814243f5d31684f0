/** Floats that arrive at one end and leave at the other. */
export class Queue {
  private buffer: Float32Array;
  private start = 0;
  private end: number;

  /** It starts with `zeros` zeros. */
  constructor(zeros = 0) {
    this.buffer = new Float32Array(zeros);
    this.end = zeros;
  }

  get length(): number {
    return this.end - this.start;
  }

  append(values: Float32Array): void {
    if (this.end + values.length > this.buffer.length) {
      const held = this.peek();
      const needed = held.length + values.length;
      if (needed > this.buffer.length) this.buffer = new Float32Array(Math.ceil(1.25 * needed));
      this.buffer.set(held);
      this.start = 0;
      this.end = held.length;
    }
    this.buffer.set(values, this.end);
    this.end += values.length;
  }

  /** A view of the oldest values, valid until the next `append`. */
  peek(count: number = this.length): Float32Array {
    return this.buffer.subarray(this.start, Math.min(this.end, this.start + count));
  }

  /** Removes the oldest values and returns a view of them, valid until the next `append`. */
  take(count: number): Float32Array {
    const taken = this.peek(count);
    this.start += taken.length;
    return taken;
  }
}
