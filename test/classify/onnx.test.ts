import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { describe, expect, it } from 'vitest';
import { posteriors, predictLogits } from '../../src/classify/network/predict.js';
import { toOnnx } from '../../src/classify/onnx/export.js';
import { indices } from '../../src/core/collections.js';
import { INPUTS, randomNetwork, randomSequence, SPECS } from '../support/networks.js';
import { largestDifference } from '../support/numbers.js';

env.wasm.numThreads = 1;

const run = (session, { rows, input }) => session.run({ features: new Tensor('float32', input, [rows, INPUTS]) });

describe('ONNX Runtime gives our results', () => {
  it.each(Object.entries(SPECS))('at any length: %s', async (_, spec) => {
    const network = randomNetwork(spec);
    const session = await InferenceSession.create(toOnnx(network));
    for (const sequence of [1, 2, 7, 36, 101].map((rows) => randomSequence(rows))) {
      const theirs = await run(session, sequence);
      const [logits] = predictLogits(network, [sequence]);
      expect(largestDifference(theirs.logits.data, logits)).toBeLessThan(2e-5);
      expect(largestDifference(theirs.posteriors.data, posteriors(network, logits))).toBeLessThan(2e-5);
    }
  });

  it('from raw features, with metadata in the file', async () => {
    const [network, sequence] = [randomNetwork(SPECS.smoothing), randomSequence(15)];
    const [mean, deviation] = [indices(INPUTS).map((k) => k - 4), indices(INPUTS).map((k) => 0.5 + k)];
    const file = toOnnx(network, { normalisation: { mean, deviation }, metadata: { classes: '["garbage","rire é"]' } });
    const input = sequence.input.map((value, index) => value * deviation[index % INPUTS] + mean[index % INPUTS]);
    const { logits } = await run(await InferenceSession.create(file), { rows: 15, input });
    expect(largestDifference(logits.data, predictLogits(network, [sequence])[0])).toBeLessThan(2e-5);
    expect(Buffer.from(file).includes('\x0a\x07classes\x12\x15["garbage","rire é"]')).toBe(true);
  });
});
