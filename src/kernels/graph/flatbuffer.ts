/** A table of a FlatBuffers file, whose fields are known by number. Reading outside the file throws a `RangeError`. */
export class Table {
  private constructor(
    private readonly view: DataView,
    private readonly position: number,
  ) {}

  static root(file: Uint8Array): Table {
    const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
    return new Table(view, view.getUint32(0, true));
  }

  byte(field: number): number {
    const position = this.find(field);
    return position === undefined ? 0 : this.view.getInt8(position);
  }

  integer(field: number, fallback = 0): number {
    const position = this.find(field);
    return position === undefined ? fallback : this.view.getInt32(position, true);
  }

  table(field: number): Table | undefined {
    const position = this.find(field);
    return position === undefined ? undefined : new Table(this.view, this.follow(position));
  }

  tables(field: number, limit: number): Table[] {
    return this.words(field, limit).map((position) => new Table(this.view, this.follow(position)));
  }

  integers(field: number, limit: number): number[] {
    return this.words(field, limit).map((position) => this.view.getInt32(position, true));
  }

  bytes(field: number): DataView {
    const { start, length } = this.vector(field);
    if (start + length > this.view.byteLength) throw new RangeError('a list runs past the end');
    return new DataView(this.view.buffer, this.view.byteOffset + start, length);
  }

  private find(field: number): number | undefined {
    const directory = this.position - this.view.getInt32(this.position, true);
    const entry = 4 + 2 * field;
    const offset = entry < this.view.getUint16(directory, true) ? this.view.getUint16(directory + entry, true) : 0;
    return offset === 0 ? undefined : this.position + offset;
  }

  private follow(position: number): number {
    return position + this.view.getUint32(position, true);
  }

  private vector(field: number): { start: number; length: number } {
    const position = this.find(field);
    if (position === undefined) return { start: 0, length: 0 };
    const header = this.follow(position);
    return { start: header + 4, length: this.view.getUint32(header, true) };
  }

  /** The positions of a list's four-byte items. */
  private words(field: number, limit: number): number[] {
    const { start, length } = this.vector(field);
    if (length > limit) throw new RangeError('a list is too long');
    return Array.from({ length }, (_, index) => start + 4 * index);
  }
}
