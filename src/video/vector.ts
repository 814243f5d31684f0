export type Vector = readonly [x: number, y: number, z: number];
/** Three rows. */
export type Matrix3 = readonly [Vector, Vector, Vector];

export function vectorAt(values: ArrayLike<number>, offset: number): Vector {
  return [values[offset]!, values[offset + 1]!, values[offset + 2]!];
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function times(a: Vector, factor: number): Vector {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

/** `a + factor * b`. */
export function plus(a: Vector, b: Vector, factor = 1): Vector {
  return [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]];
}

export function byRow(row: (index: 0 | 1 | 2) => Vector): Matrix3 {
  return [row(0), row(1), row(2)];
}

export function transform(matrix: Matrix3, vector: Vector): Vector {
  return [dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)];
}

function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function inverseTransposed([a, b, c]: Matrix3): Matrix3 {
  const scale = 1 / dot(a, cross(b, c));
  return [times(cross(b, c), scale), times(cross(c, a), scale), times(cross(a, b), scale)];
}

/** The sum of the outer products of two lists of vectors: row `i` is the sum of `left[i] * right`. */
export function outerSum(left: readonly Vector[], right: readonly Vector[]): Matrix3 {
  return byRow((axis) => right.reduce((total, vector, i) => plus(total, vector, left[i]![axis]), [0, 0, 0]));
}

export function centroid(vectors: readonly Vector[]): Vector {
  return vectors.reduce((total, vector) => plus(total, vector, 1 / vectors.length), [0, 0, 0]);
}
