// Floats as decimal text with seven significant digits. Digits are written eight bytes at a time, so the output needs
// 16 spare bytes.

const DIGITS = 7;
/** The least power of ten in the table, which spans what single precision needs. */
const LEAST_POWER = -46;
const POWERS = memory.data(8 * 100, 8);
/** Smaller exponents are written as such. */
const LEAST_PLAIN = -4;

const COMMA: u8 = 0x2c;
const MINUS: u8 = 0x2d;
const POINT: u8 = 0x2e;
const ZERO: u8 = 0x30;
const LETTER_E: u8 = 0x65;
const EIGHT_ZEROS: u64 = ((<u64>0x30303030) << 32) | 0x30303030;

for (let i = 0; i < 100; i++) store<f64>(POWERS + 8 * i, 10 ** (i + LEAST_POWER));

function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS + 8 * (exponent - LEAST_POWER));
}

/** The digits of a number below 10^8, one in each byte, the first in the lowest. Each step divides all fields at once. */
function digitsOf(value: u32): u64 {
  const fours = <u64>(value / 10000) | ((<u64>(value % 10000)) << 32);
  const hundreds = ((fours * 10486) >> 20) & (((<u64>127) << 32) | 127);
  const twos = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((twos * 103) >> 10) & (<u64>0x10001 * (((<u64>15) << 32) | 15));
  return tens | ((twos - tens * 10) << 8);
}

/** Writes `whole` digits, then a point and the rest of the first `count`, if there are more. */
function writeWithPoint(digits: u64, count: i32, whole: i32, to: usize): usize {
  store<u64>(to, digits);
  store<u8>(to + whole, POINT);
  store<u64>(to + whole, digits >> <u64>(whole << 3), 1);
  return to + select<i32>(count + 1, whole, count > whole);
}

function writeExponent(exponent: i32, to: usize): usize {
  store<u8>(to, LETTER_E);
  store<u8>(to, MINUS, 1);
  const end = to + (exponent < 0 ? 2 : 1);
  const size = abs(exponent);
  if (size >= 10) store<u8>(end, <i32>ZERO + size / 10);
  const last = size >= 10 ? end + 1 : end;
  store<u8>(last, <i32>ZERO + (size % 10));
  return last + 1;
}

function writeFloat(value: f32, start: usize): usize {
  if (value == 0) {
    store<u8>(start, ZERO);
    return start + 1;
  }
  store<u8>(start, MINUS);
  const to = start + (reinterpret<u32>(value) >> 31);
  const size = abs(<f64>value);
  // 1233 / 4096 is log10(2): the estimate is the decimal exponent or one less.
  let exponent = ((<i32>(reinterpret<u64>(size) >> 52) - 1023) * 1233) >> 12;
  exponent += <i32>(size >= powerOfTen(exponent + 1));
  // Adding 2^52 rounds to a whole number and leaves it in the low bits.
  let rounded = <u32>reinterpret<u64>(size * powerOfTen(DIGITS - 1 - exponent) + 4503599627370496.0);
  if (rounded >= 10000000) {
    rounded = 1000000;
    exponent++;
  }
  const values = digitsOf(rounded) >> 8;
  const count = 8 - (<i32>clz(values) >> 3);
  const digits = values | EIGHT_ZEROS;
  if (exponent < LEAST_PLAIN || exponent >= DIGITS)
    return writeExponent(exponent, writeWithPoint(digits, count, 1, to));
  if (exponent >= 0) return writeWithPoint(digits, count, exponent + 1, to);
  store<u64>(to, EIGHT_ZEROS);
  store<u8>(to, POINT, 1);
  store<u64>(to + 1 - exponent, digits);
  return to + 1 - exponent + count;
}

/** Writes a comma and the digits of each of `count` finite floats, and returns the end of the text. */
export function writeCells(floats: usize, count: i32, start: usize): usize {
  let to = start;
  for (let i = 0; i < count; i++) {
    store<u8>(to, COMMA);
    to = writeFloat(load<f32>(floats + 4 * i), to + 1);
  }
  return to;
}

/** Writes a number of hundredths with two decimals, and returns the end of the text. */
export function writeHundredths(hundredths: u32, start: usize): usize {
  const whole = digitsOf(hundredths / 100);
  const leadingZeros = min(<i32>ctz(whole) >> 3, 7);
  store<u64>(start, (whole | EIGHT_ZEROS) >> <u64>(leadingZeros << 3));
  const point = start + 8 - leadingZeros;
  store<u8>(point, POINT);
  store<u16>(point, (digitsOf(hundredths % 100) | EIGHT_ZEROS) >> 48, 1);
  return point + 3;
}
