import { mediaPipeModel } from '../../scripts/build/face-weights.js';
import { Random } from '../../src/core/random.js';
import { Graph } from '../../src/kernels/graph/graph.js';
import { bundledFaceModel, type FaceModelName } from '../../src/video/face-models.js';
import { bestCpu, type Row } from '../measure.js';
import { liteRtModel } from '../peers/litert.js';

const PICTURES = 20;
const ROUNDS = 12;

/** Both sides copy the input in and the outputs out. They take turns, so that a busy moment harms both alike. */
async function compare(name: FaceModelName, target: number): Promise<Row> {
  const graph = new Graph(bundledFaceModel(name));
  const peer = await liteRtModel(mediaPipeModel(name));
  const random = new Random(name);
  const { width, height, channels } = graph.input;
  const input = new Float32Array(width * height * channels).map(() => random.uniform());
  const own = (): unknown => {
    graph.setInput(input);
    graph.run();
    return [graph.output(0), graph.output(1)];
  };
  const time = (run: () => unknown): Promise<number> =>
    bestCpu(async () => {
      for (let picture = 0; picture < PICTURES; picture++) await run();
    }, 1);
  let ours = Number.POSITIVE_INFINITY;
  let theirs = ours;
  for (let round = 0; round < ROUNDS; round++) {
    ours = Math.min(ours, await time(own));
    theirs = Math.min(theirs, await time(() => peer(input)));
  }
  return { work: `Face ${name}, ${PICTURES} pictures`, peer: 'LiteRT.js', target, ours, theirs };
}

export async function measure(): Promise<Row[]> {
  return [await compare('mesh', 2.5), await compare('detector', 2)];
}
