import { afterEach, describe, expect, it, vi } from 'vitest';
import { liteRtModel } from '../../bench/peers/litert.js';
import { mediaPipeModel } from '../../scripts/build/face-weights.js';
import { InputError } from '../../src/core/errors.js';
import { Random } from '../../src/core/random.js';
import { compileGraph } from '../../src/kernels/graph/compile.js';
import { Graph } from '../../src/kernels/graph/graph.js';
import { currentVariant, enableFastKernels } from '../../src/kernels/variant.js';
import { bundledFaceModel } from '../../src/video/face-models.js';
import { ModelBuilder, tinyMesh } from '../support/tflite.js';

enableFastKernels();
afterEach(() => vi.unstubAllEnvs());

function fillInput(graph, seed) {
  const { height, width, channels } = graph.input;
  const random = new Random(seed);
  const values = new Float32Array(height * width * channels).map(() => random.uniform());
  graph.setInput(values);
  return values;
}

/** Two runs, as the second shows whether the first left anything behind in the reused rows. */
async function expectSameAsLiteRt(file, program, tolerance) {
  const graph = new Graph(program);
  fillInput(graph, 1);
  graph.run();
  const expected = await (await liteRtModel(file))(fillInput(graph, 2));
  graph.run();
  expect(expected).toHaveLength(program.layout.outputs.length);
  for (const [index, values] of expected.entries()) {
    const actual = graph.output(index);
    expect(actual).toHaveLength(values.length);
    expect(values.some((value) => value !== 0)).toBe(true);
    expect(actual.reduce((worst, value, i) => Math.max(worst, Math.abs(value - values[i])), 0)).toBeLessThan(tolerance);
  }
}

describe.each(['simd', 'fma'])('the %s variant agrees with LiteRT.js', (variant) => {
  it.each(['mesh', 'detector'])('on the %s', async (name) => {
    vi.stubEnv('VOCALBURST_KERNELS', variant);
    expect(currentVariant()).toBe(variant);
    await expectSameAsLiteRt(mediaPipeModel(name), bundledFaceModel(name), 3e-4);
  });

  it.each([
    [7, 5, 1],
    [6, 10, 7],
    [9, 12, 22],
    [8, 16, 40],
  ])('on every operator at %i x %i x %i', async (height, width, channels) => {
    const model = new ModelBuilder(height, width, 3);
    const stem = model.convolution(model.input, channels, { size: 3 });
    const wider = model.convolution(model.depthwise(stem), channels + 5);
    const outputs = [
      model.prelu(model.add(model.padChannels(stem, 5), wider)),
      model.convolution(stem, 9, { size: 2, stride: 2, valid: true, activation: 1 }),
      model.convolution(stem, 4, { size: 3, stride: 2 }),
      model.relu(model.depthwise(stem, { stride: 2 })),
      model.depthwise(stem, { size: 2 }),
      model.depthwise(stem, { valid: true }),
      model.upsample(model.maxPool(stem)),
      // Nothing here can be folded into the layer before it.
      model.add(model.relu(stem), model.prelu(model.prelu(stem)), 1),
      model.add(model.add(model.depthwise(stem), stem), stem),
    ];
    const file = model.file(...outputs);
    await expectSameAsLiteRt(file, compileGraph(file, outputs.length, variant), 2e-5);
  });
});

describe('an unusable model', () => {
  it.each([
    [/operator 28/, (model, stem) => model.operator(28, [stem], model.shapes[stem])],
    [/dilated/, (model, stem) => model.convolution(stem, 4, { size: 3, dilation: 2 })],
    [/filter or stride/, (model, stem) => model.depthwise(stem, { size: 5 })],
    [/activation/, (model, stem) => model.convolution(stem, 4, { activation: 3 })],
    [/do not fit/, (model, stem) => model.add(stem, model.maxPool(stem))],
    [/loop/, (model, stem) => model.operator(19, [model.tensors.length], model.shapes[stem])],
    [/far larger/, (model, stem) => model.operator(19, [stem], [1, 1024, 1024, 1024])],
  ])('is refused with %s', (message, build) => {
    const model = new ModelBuilder(8, 8, 3);
    const file = model.file(build(model, model.convolution(model.input, 4)));
    expect(() => compileGraph(file, 1, 'simd')).toThrow(message);
  });

  it('either runs or gives an InputError, however it is damaged', () => {
    const original = tinyMesh(1);
    const random = new Random('fuzz');
    const outcomes = { ran: 0, refused: 0 };
    for (let trial = 0; trial < 1000; trial++) {
      const file = original.slice(0, trial % 10 === 0 ? random.integer(original.length) : undefined);
      for (let change = random.integer(4); change >= 0; change--) {
        const word = 4 * random.integer(file.length / 4);
        file[word + random.pick([0, 0, 0, 1, 2, 3])] = random.pick([0, 1, 2, 3, 255, random.integer(256)]);
      }
      try {
        const graph = new Graph(compileGraph(file, 2, 'simd'));
        graph.run();
        graph.output(0);
        outcomes.ran++;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        outcomes.refused++;
      }
    }
    expect(Math.min(outcomes.ran, outcomes.refused)).toBeGreaterThan(100);
  });
});
