/** Carves tables and scratch arrays out of a zeroed block that the wrapper took from its heap. */
export class Arena {
  private top: usize;
  private end: usize;

  constructor(address: usize, bytes: usize) {
    this.top = address;
    this.end = address + bytes;
  }

  vectors(count: i32): usize {
    const address = this.top;
    this.top += (<usize>((count + 3) & ~3)) << 4;
    if (this.top > this.end) unreachable();
    return address;
  }

  /** Room for `count` 32-bit numbers. */
  scalars(count: i32): usize {
    return this.vectors((count + 3) >> 2);
  }
}
