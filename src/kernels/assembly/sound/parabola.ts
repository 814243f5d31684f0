/** How far from its middle value the parabola through a strict peak has its top. */
export function peakOffset(left: f64, middle: f64, right: f64): f64 {
  return (left - right) / (2 * (left - 2 * middle + right));
}

/** The height of that top. */
export function peakHeight(left: f64, middle: f64, right: f64): f64 {
  return middle - ((left - right) * peakOffset(left, middle, right)) / 4;
}
