import type { Heap } from './heap.js';
import { loadKernel } from './loader.js';

/** One time step for `rows` sequences. Strides and `width` are in bytes; the other arguments are addresses. */
type Step<Buffers extends number[]> = (
  gates: number,
  gatesRow: number,
  stateRow: number,
  rows: number,
  width: number,
  ...buffers: Buffers
) => void;

/** The work of recurrent cells between their matrix products. `assembly/cells.ts` describes the layout. */
export interface Cells {
  readonly lstmForward: Step<[output: number, cell: number, lastCell: number, peepholes: number]>;
  readonly lstmBackward: Step<
    [dOutput: number, cell: number, lastCell: number, peepholes: number, dCell: number, dPeepholes: number]
  >;
  readonly gruGates: Step<[last: number, reset: number]>;
  readonly gruOutput: Step<[last: number, output: number]>;
  readonly gruOutputBackward: Step<[last: number, dLast: number, dOutput: number]>;
  readonly gruGatesBackward: Step<[last: number, dLast: number, dReset: number]>;
}

export function loadCells(heap: Heap): Cells {
  return loadKernel<Cells>('cells', heap).exports;
}
