import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type Cell, networkSchema } from '../../src/classify/network/spec.js';
import { createNetwork } from '../../src/classify/network/weights.js';
import { type Training, trainingSchema } from '../../src/classify/training/options.js';
import { sequenceSet } from '../../src/classify/training/sequences.js';
import { trainNetwork } from '../../src/classify/training/trainer.js';
import { indices, sum } from '../../src/core/collections.js';
import { Random } from '../../src/core/random.js';
import { bestCpu, pythonWith, type Row } from '../measure.js';

/** One epoch of training, as both sides read it. */
interface Job {
  readonly inputs: number;
  readonly layers: readonly number[];
  readonly classes: number;
  readonly cell: Cell;
  readonly bidirectional: boolean;
  readonly optimiser: Training['optimiser'];
  /** Utterances in each of Adam's updates, and in each of the peer's padded chunks. */
  readonly batch: number;
  readonly lengths: readonly number[];
  readonly runs: number;
}

const random = new Random('training benchmark');
const lengths = (count: number, least: number, most: number): number[] =>
  indices(count).map(() => least + random.integer(most - least));

const FORWARD = { bidirectional: false, runs: 5 };
const SEWA = {
  ...FORWARD,
  inputs: 130,
  layers: [32, 16],
  classes: 3,
  optimiser: 'adam',
  batch: 16,
  lengths: lengths(96, 100, 500),
} as const;
const AVIC = {
  ...FORWARD,
  inputs: 33,
  layers: [125],
  classes: 4,
  optimiser: 'rprop',
  batch: 64,
  lengths: lengths(512, 15, 80),
} as const;

const PEEPHOLE: Job = { ...SEWA, cell: 'peephole' };
const NEW_NODE = Number.parseInt(process.versions.node, 10) >= 24;
const SCRIPTED = { peer: 'PyTorch, same equations, TorchScript', target: 6 };

const CASES: readonly { name: string; ours: Job; theirs?: Job; peer: string; target: number }[] = [
  { name: '130-32-16-3 peephole LSTM', ours: PEEPHOLE, ...SCRIPTED },
  { name: '130-32-16-3 BLSTM', ours: { ...PEEPHOLE, bidirectional: true }, ...SCRIPTED },
  { name: '130-32-16-3 GRU', ours: { ...SEWA, cell: 'gru' }, ...SCRIPTED },
  {
    name: '130-32-16-3 peephole LSTM',
    ours: PEEPHOLE,
    theirs: { ...SEWA, cell: 'lstm' },
    peer: 'PyTorch nn.LSTM, no peepholes',
    target: NEW_NODE ? 2 : 1.2,
  },
  {
    name: '33-125-4 LSTM',
    ours: { ...AVIC, cell: 'lstm' },
    peer: 'PyTorch nn.LSTM, sorted chunks',
    target: NEW_NODE ? 1.5 : 0.9,
  },
];

function ourSeconds({
  inputs,
  layers,
  classes,
  cell,
  bidirectional,
  optimiser,
  batch,
  lengths,
  runs,
}: Job): Promise<number> {
  const network = createNetwork(networkSchema.parse({ cell, layers, bidirectional }), inputs, classes, random);
  const set = sequenceSet(
    lengths.map((rows) => ({
      rows,
      input: new Float32Array(rows * inputs).map(() => random.uniform(-2, 2)),
      targets: new Int16Array(rows).map(() => random.integer(classes)),
    })),
  );
  const training = trainingSchema.parse({ optimiser, batch, epochs: 1, rate: 0.001 });
  // Twice the peer's runs: ours are short, and the first few are spent in V8's baseline compilers.
  return bestCpu(() => trainNetwork(network, set, training, { random }), 2 * runs);
}

function theirSeconds(job: Job, python: string): number {
  const script = join(import.meta.dirname, '..', 'peers', 'training.py');
  const env = { ...process.env, OMP_NUM_THREADS: '1', PYTHONWARNINGS: 'ignore' };
  return JSON.parse(execFileSync(python, [script], { input: JSON.stringify(job), encoding: 'utf8', env }));
}

export async function measure(): Promise<Row[]> {
  const python = pythonWith('torch');
  const rows: Row[] = [];
  for (const { name, ours, theirs = ours, peer, target } of CASES) {
    const work = `Training ${name}, ${sum(ours.lengths).toLocaleString('en')} frames`;
    rows.push({
      work,
      peer,
      target,
      ours: await ourSeconds(ours),
      theirs: python ? theirSeconds(theirs, python) : undefined,
    });
  }
  return rows;
}
