// The writing half of the Protocol Buffers wire format, as far as an ONNX file needs it.

/** A whole number, text, or bytes such as an encoded message. */
type Value = number | string | Uint8Array;
/** A field's number and its value, or the values of a repeated field. */
export type Field = readonly [number, Value | readonly Value[]];

const VARINT = 0;
const SIZED = 2;

function varint(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Uint8Array.of(...bytes, Number(rest));
}

function encode(field: number, value: Value): Uint8Array[] {
  if (typeof value === 'number') return [varint(field * 8 + VARINT), varint(value)];
  const bytes = typeof value === 'string' ? Buffer.from(value) : value;
  return [varint(field * 8 + SIZED), varint(bytes.length), bytes];
}

export function message(...fields: readonly Field[]): Uint8Array {
  return Buffer.concat(fields.flatMap(([field, values]) => [values].flat().flatMap((value) => encode(field, value))));
}
