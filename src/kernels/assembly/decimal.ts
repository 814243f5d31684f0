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

/** Writes the first `count` digits times 10^exponent, without a branch: the exponent is hard to predict. */
function writePlain(digits: u64, count: i32, exponent: i32, to: usize): usize {
  const isSmall = exponent >> 31;
  const whole = (exponent & ~isSmall) + 1;
  const leadingZeros = -exponent & isSmall;
  store<u64>(to, (digits & ~(<i64>isSmall)) | EIGHT_ZEROS);
  store<u8>(to + whole, POINT);
  const written = whole & ~isSmall;
  store<u64>(to + written + leadingZeros, (digits | EIGHT_ZEROS) >> <u64>(written << 3), 1);
  const hasFraction = (written - count) >> 31;
  return to + written + ((count - written + leadingZeros + 1) & hasFraction);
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

/** A float's decimal exponent in the lowest byte, and its significant digits in the seven above. */
function toDecimal(value: f32): u64 {
  const size = abs(<f64>value);
  if (size == 0) return 0;
  // 1233 / 4096 is log10(2): the estimate is the decimal exponent or one less.
  const bits = reinterpret<i64>(size);
  let exponent = ((<i32>(bits >> 52) - 1023) * 1233) >> 12;
  exponent += <i32>(bits >= reinterpret<i64>(powerOfTen(exponent + 1)));
  // Adding 2^52 rounds to a whole number and leaves it in the low bits.
  let rounded = <u32>reinterpret<u64>(size * powerOfTen(DIGITS - 1 - exponent) + 4503599627370496.0);
  if (rounded >= 10000000) {
    rounded = 1000000;
    exponent++;
  }
  return digitsOf(rounded) | <u64>(exponent & 255);
}

function writeDecimal(decimal: u64, to: usize): usize {
  const exponent = <i32>(<i8>decimal);
  const digits = decimal >> 8;
  const count = 8 - (<i32>clz(digits) >> 3);
  const isPlain = <u32>(exponent - LEAST_PLAIN) < <u32>(DIGITS - LEAST_PLAIN);
  const end = writePlain(digits, count, isPlain ? exponent : 0, to);
  return isPlain ? end : writeExponent(exponent, end);
}

/** Writes a comma and the digits of each of `count` finite floats, and returns the end of the text. */
export function writeCells(floats: usize, count: i32, start: usize): usize {
  let to = start;
  for (let i = 0; i < count; i++) {
    const value = load<f32>(floats + 4 * i);
    const isNegative = reinterpret<u32>(value) > 0x80000000;
    store<u16>(to, <u16>COMMA | ((<u16>MINUS) << 8));
    to = writeDecimal(toDecimal(value), to + 1 + <usize>isNegative);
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
