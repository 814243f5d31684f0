// One time step of recurrent cells, for `rows` sequences, between the matrix products. A row of `gates` holds each gate
// in turn, `width` bytes apiece. Going forward its sums become activations; going back those become the sums' gradients.
import { madd } from './common/madd';
import { Activation } from './network/activation';

/** Gates: input, output, forget, candidate. Peepholes: input, output, forget. */
export function lstmForward(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  output: usize,
  cell: usize,
  lastCell: usize,
  peepholes: usize,
): void {
  // Two passes keep each chain of dependent operations short enough for the processor to overlap several.
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + x;
      const last = v128.load(lastCell + row * stateRow + x);
      const i = Activation.sigmoid(madd(v128.load(peepholes + x), last, v128.load(gate)));
      const f = Activation.sigmoid(madd(v128.load(peepholes + 2 * width + x), last, v128.load(gate + 2 * width)));
      const z = Activation.tanh(v128.load(gate + 3 * width));
      v128.store(gate, i);
      v128.store(gate + 2 * width, f);
      v128.store(gate + 3 * width, z);
      v128.store(cell + row * stateRow + x, madd(i, z, f32x4.mul(f, last)));
    }
  }
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + width + x;
      const c = v128.load(cell + row * stateRow + x);
      const o = Activation.sigmoid(madd(v128.load(peepholes + width + x), c, v128.load(gate)));
      v128.store(gate, o);
      v128.store(output + row * stateRow + x, f32x4.mul(o, Activation.tanh(c)));
    }
  }
}

function addProduct(address: usize, a: v128, b: v128): void {
  v128.store(address, madd(a, b, v128.load(address)));
}

/** `dCell` carries the cells' gradient from each step to the one before. */
export function lstmBackward(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  dOutput: usize,
  cell: usize,
  lastCell: usize,
  peepholes: usize,
  dCell: usize,
  dPeepholes: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + x;
      const state = row * stateRow + x;
      const c = v128.load(cell + state);
      const squashed = Activation.tanh(c);
      const dh = Activation.flushed(v128.load(dOutput + state));
      const o = v128.load(gate + width);
      const dO = f32x4.mul(f32x4.mul(dh, Activation.sigmoidSlope(o)), squashed);
      const through = madd(f32x4.mul(dh, o), Activation.tanhSlope(squashed), v128.load(dCell + state));
      const dc = Activation.flushed(madd(dO, v128.load(peepholes + width + x), through));
      v128.store(gate + width, dO);
      addProduct(dPeepholes + width + x, dO, c);

      const i = v128.load(gate);
      const f = v128.load(gate + 2 * width);
      const z = v128.load(gate + 3 * width);
      const last = v128.load(lastCell + state);
      const dI = f32x4.mul(dc, f32x4.mul(z, Activation.sigmoidSlope(i)));
      const dF = f32x4.mul(dc, f32x4.mul(last, Activation.sigmoidSlope(f)));
      v128.store(gate, dI);
      v128.store(gate + 2 * width, dF);
      v128.store(gate + 3 * width, f32x4.mul(dc, f32x4.mul(i, Activation.tanhSlope(z))));
      addProduct(dPeepholes + x, dI, last);
      addProduct(dPeepholes + 2 * width + x, dF, last);
      const carried = madd(dI, v128.load(peepholes + x), f32x4.mul(dc, f));
      v128.store(dCell + state, madd(dF, v128.load(peepholes + 2 * width + x), carried));
    }
  }
}

/** Gates: update, reset, candidate. Activates the first two, and writes the last output as the reset gate leaves it. */
export function gruGates(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  last: usize,
  reset: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + x;
      const state = row * stateRow + x;
      const r = Activation.sigmoid(v128.load(gate + width));
      v128.store(gate, Activation.sigmoid(v128.load(gate)));
      v128.store(gate + width, r);
      v128.store(reset + state, f32x4.mul(r, v128.load(last + state)));
    }
  }
}

export function gruOutput(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  last: usize,
  output: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + x;
      const state = row * stateRow + x;
      const candidate = Activation.tanh(v128.load(gate + 2 * width));
      const h = v128.load(last + state);
      v128.store(gate + 2 * width, candidate);
      v128.store(output + state, madd(v128.load(gate), f32x4.sub(candidate, h), h));
    }
  }
}

export function gruOutputBackward(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  last: usize,
  dLast: usize,
  dOutput: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + x;
      const state = row * stateRow + x;
      const dh = Activation.flushed(v128.load(dOutput + state));
      const z = v128.load(gate);
      const candidate = v128.load(gate + 2 * width);
      const change = f32x4.sub(candidate, v128.load(last + state));
      v128.store(gate, f32x4.mul(f32x4.mul(dh, change), Activation.sigmoidSlope(z)));
      v128.store(gate + 2 * width, f32x4.mul(f32x4.mul(dh, z), Activation.tanhSlope(candidate)));
      v128.store(dLast + state, f32x4.add(v128.load(dLast + state), f32x4.sub(dh, f32x4.mul(dh, z))));
    }
  }
}

export function gruGatesBackward(
  gates: usize,
  gatesRow: usize,
  stateRow: usize,
  rows: usize,
  width: usize,
  last: usize,
  dLast: usize,
  dReset: usize,
): void {
  for (let row: usize = 0; row < rows; row++) {
    for (let x: usize = 0; x < width; x += 16) {
      const gate = gates + row * gatesRow + width + x;
      const state = row * stateRow + x;
      const r = v128.load(gate);
      const gradient = v128.load(dReset + state);
      v128.store(gate, f32x4.mul(f32x4.mul(gradient, v128.load(last + state)), Activation.sigmoidSlope(r)));
      addProduct(dLast + state, gradient, r);
    }
  }
}
