// Reads NUT (https://ffmpeg.org/nut.html) as ffmpeg writes it. Unlike WAV or YUV4MPEG it gives every packet a time
// and holds several streams, so one process tells the sizes, the channels and where each stream starts.
import type { Seconds } from '../core/interval.js';
import type { Pipe } from './pipe.js';

/** Pictures have a size, sound has channels; the other fields are 0. */
interface NutStream {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
}

export interface Packet {
  readonly streams: readonly NutStream[];
  /** An index into `streams`. */
  readonly stream: number;
  readonly time: Seconds;
  /** Starts at the start of its buffer, and is valid until the next packet is asked for. */
  readonly data: Uint8Array;
}

interface Clock {
  /** Seconds a tick. */
  readonly tick: Seconds;
  readonly shortRange: number;
  last: number;
}

/** What a frame's first byte stands for. */
interface FrameCode {
  readonly flags: number;
  readonly stream: number;
  readonly delta: number;
  readonly multiplier: number;
  readonly size: number;
  readonly prefix: number;
}

const SIGNATURE_BYTES = 25;
const [START, MAIN, STREAM, SYNCPOINT] = Buffer.from('NMSK');
const FLAG = { time: 8, stream: 16, size: 32, checksum: 64, prefix: 1024, coded: 4096 };
/** Above this size, a header has a checksum of its own and a frame has no elided prefix. */
const SMALL = 4096;

class EndOfStream extends Error {}

/** The variable-length numbers of a header. */
class Fields {
  private at = 0;

  constructor(private readonly source: Uint8Array) {}

  unsigned(): number {
    for (let value = 0; ; ) {
      const byte = this.source[this.at++]!;
      value = value * 128 + (byte & 127);
      if (!(byte & 128)) return value;
    }
  }

  signed(): number {
    const value = this.unsigned();
    return value % 2 ? (value + 1) / 2 : -value / 2;
  }

  bytes(): Uint8Array {
    const length = this.unsigned();
    this.at += length;
    return this.source.slice(this.at - length, this.at);
  }

  list<Item>(count: number, read: () => Item): Item[] {
    return Array.from({ length: count }, read);
  }
}

function readFrameCodes(fields: Fields): FrameCode[] {
  const codes: FrameCode[] = [];
  let [delta, multiplier, stream, prefix] = [0, 1, 0, 0];
  while (codes.length < 256) {
    const flags = fields.unsigned();
    const given = fields.unsigned();
    if (given > 0) delta = fields.signed();
    const rest = fields.list(Math.max(0, given - 1), () => fields.unsigned());
    multiplier = rest[0] ?? multiplier;
    stream = rest[1] ?? stream;
    prefix = rest[6] ?? prefix;
    const first = rest[2] ?? 0;
    for (let size = first; size < first + (rest[4] ?? multiplier - first); size++) {
      const code = { flags, stream, delta, multiplier, size, prefix };
      // The byte that starts a header is skipped in the numbering.
      if (codes.length === START) codes.push(code);
      codes.push(code);
    }
  }
  return codes;
}

class NutReader {
  private readonly streams: NutStream[] = [];
  private readonly clocks: Clock[] = [];
  private timeBases: Seconds[] = [];
  private codes: FrameCode[] = [];
  private prefixes: Uint8Array[] = [];
  private buffer = new Uint8Array(SMALL);

  constructor(private readonly pipe: Pick<Pipe, 'read'>) {}

  async take(length: number, prefix?: Uint8Array): Promise<Uint8Array> {
    if (length > this.buffer.length) this.buffer = new Uint8Array(length);
    if (prefix) this.buffer.set(prefix);
    const rest = this.buffer.subarray(prefix?.length ?? 0, length);
    if ((await this.pipe.read(rest)) < rest.length) throw new EndOfStream();
    return this.buffer.subarray(0, length);
  }

  async next(): Promise<Packet> {
    for (;;) {
      const [code] = await this.take(1);
      if (code !== START) return this.readFrame(this.codes[code!]!);
      const [kind] = await this.take(7);
      const length = await this.unsigned();
      if (length > SMALL) await this.take(4);
      const fields = new Fields(await this.take(length));
      if (kind === MAIN) this.readMain(fields);
      else if (kind === STREAM) this.readStream(fields);
      else if (kind === SYNCPOINT) this.readSyncpoint(fields);
    }
  }

  private async unsigned(): Promise<number> {
    for (let value = 0; ; ) {
      const byte = (await this.take(1))[0]!;
      value = value * 128 + (byte & 127);
      if (!(byte & 128)) return value;
    }
  }

  private readMain(fields: Fields): void {
    const version = fields.unsigned();
    fields.list(version > 3 ? 3 : 2, () => fields.unsigned()); // Minor version, stream count, syncpoint distance.
    this.timeBases = fields.list(fields.unsigned(), () => fields.unsigned() / fields.unsigned());
    this.codes = readFrameCodes(fields);
    this.prefixes = [new Uint8Array(), ...fields.list(fields.unsigned(), () => fields.bytes())];
  }

  private readStream(fields: Fields): void {
    const index = fields.unsigned();
    const isVideo = fields.unsigned() === 0;
    fields.bytes(); // The codec, which our own arguments chose.
    const [timeBase, shortBits] = fields.list(5, () => fields.unsigned());
    fields.bytes();
    const [width = 0, height = 0, channels = 0] = fields.list(3, () => fields.unsigned());
    this.streams[index] = isVideo ? { width, height, channels: 0 } : { width: 0, height: 0, channels };
    this.clocks[index] ??= { tick: this.timeBases[timeBase!]!, shortRange: 2 ** shortBits!, last: 0 };
  }

  private readSyncpoint(fields: Fields): void {
    const coded = fields.unsigned();
    const ticks = Math.floor(coded / this.timeBases.length);
    const tick = this.timeBases[coded % this.timeBases.length]!;
    for (const clock of this.clocks) clock.last = Math.floor(ticks * (tick / clock.tick));
  }

  private async readFrame(code: FrameCode): Promise<Packet> {
    const flags = code.flags & FLAG.coded ? code.flags ^ (await this.unsigned()) : code.flags;
    const stream = flags & FLAG.stream ? await this.unsigned() : code.stream;
    const clock = this.clocks[stream]!;
    clock.last = flags & FLAG.time ? fullTicks(clock, await this.unsigned()) : clock.last + code.delta;
    const size = code.size + (flags & FLAG.size ? code.multiplier * (await this.unsigned()) : 0);
    const prefix = flags & FLAG.prefix ? await this.unsigned() : code.prefix;
    if (flags & FLAG.checksum) await this.take(4);
    const data = await this.take(size, size > SMALL ? undefined : this.prefixes[prefix]);
    return { streams: this.streams, stream, time: clock.last * clock.tick, data };
  }
}

/** A small coded time holds only the low bits, of the time nearest to the last one. */
function fullTicks({ last, shortRange }: Clock, coded: number): number {
  if (coded >= shortRange) return coded - shortRange;
  const lowest = last - (shortRange / 2 - 1);
  return lowest + ((((coded - lowest) % shortRange) + shortRange) % shortRange);
}

/** The packets up to the end of the pipe. Only the writer's exit status tells whether that end came too soon. */
export async function* readNut(pipe: Pick<Pipe, 'read'>): AsyncGenerator<Packet> {
  const reader = new NutReader(pipe);
  try {
    await reader.take(SIGNATURE_BYTES);
    for (;;) yield await reader.next();
  } catch (error) {
    if (!(error instanceof EndOfStream)) throw error;
  }
}

/** The packets of a whole stream that lies in memory. */
export function readNutBytes(bytes: Uint8Array): AsyncGenerator<Packet> {
  let at = 0;
  const read = async (target: Uint8Array): Promise<number> => {
    const part = bytes.subarray(at, at + target.length);
    target.set(part);
    at += part.length;
    return part.length;
  };
  return readNut({ read });
}
