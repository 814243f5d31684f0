export function powerRatio(decibels: number): number {
  return 10 ** (decibels / 10);
}

export function amplitudeRatio(decibels: number): number {
  return 10 ** (decibels / 20);
}

export function decibelsOf(power: number): number {
  return 10 * Math.log10(power);
}
