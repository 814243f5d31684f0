import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { hasLibsvm, libsvmText, syntheticExamples } from '../../bench/peers/libsvm.js';
import { checkSvm, svmOutputs, svmSchema, svmScores, trainSvms } from '../../src/classify/svm/svm.js';
import { argmax, indices, sum } from '../../src/core/collections.js';
import { scratchFolder } from '../support/files.js';

const column = (...values) => ({ shape: [values.length, 1], data: Float32Array.from(values) });
const train = ({ rows, labels }, classes, options) => trainSvms(rows, labels, classes, svmSchema.parse(options));
const predict = (svm, rows) => svmScores(svm, rows).map(argmax);

describe('the SVM', () => {
  it('puts the margin through the nearest examples', () => {
    const [svm] = train({ rows: column(-3, 1, 5, 9), labels: [0, 0, 1, 1] }, 2, { costs: [100] });
    expect(svmOutputs(svm, column(1, 3, 5, 7)).flat()).toEqual([1, 0, -1, -2].map((x) => expect.closeTo(x, 3)));
  });

  it('gives each cost of a list what that cost gives alone', () => {
    const examples = syntheticExamples(150, 12, 3, 1);
    const costs = [1, 0.01, 0.1];
    for (const [index, svm] of train(examples, 3, { costs }).entries()) {
      const alone = svmOutputs(train(examples, 3, { costs: [costs[index]] })[0], examples.rows).flat();
      expect(svmOutputs(svm, examples.rows).flat()).toEqual(alone.map((output) => expect.closeTo(output, 1)));
    }
  });

  it.each(['linear', 'rbf'])('scores sum to 1, and a class without examples scores 0 (%s)', (kernel) => {
    const [svm] = train({ rows: column(0, 0, 1, 1, 2, 2), labels: [3, 3, 0, 0, 2, 2] }, 4, { kernel, costs: [10] });
    expect(() => checkSvm(svm, 1)).not.toThrow();
    expect(() => checkSvm(svm, 2)).toThrow(/is not \d+ x 2/);
    expect(predict(svm, column(0, 1, 2))).toEqual([3, 0, 2]);
    for (const scores of svmScores(structuredClone(svm), column(0, 1, 1e6))) {
      expect(sum(scores)).toBeCloseTo(1, 5);
      expect(scores[1]).toBe(0);
    }
  });

  it('copes with identical examples of different classes, and refuses a single class', () => {
    const rows = column(0, 0, 0, 0);
    const [svm] = train({ rows, labels: [0, 1, 0, 1] }, 2, {});
    expect([...svmScores(svm, rows)[0]]).toEqual([0.5, 0.5]);
    expect(() => train({ rows, labels: [1, 1, 1, 1] }, 2, {})).toThrow(/two classes/);
  });
});

describe.skipIf(!hasLibsvm)('the SVM beside LIBSVM', () => {
  const folder = scratchFolder();
  const [trainFile, testFile, modelFile, outFile] = ['train', 'test', 'model', 'out'].map((name) => join(folder, name));

  it.each([
    { kernel: 'linear', classWeights: 'none', count: 301, classes: 4, cost: 1 },
    { kernel: 'linear', classWeights: 'balanced', count: 301, classes: 4, cost: 0.1 },
    { kernel: 'rbf', classWeights: 'balanced', count: 301, classes: 4, cost: 10 },
    // So hard that it is finished in small working sets.
    { kernel: 'linear', classWeights: 'none', count: 600, classes: 2, cost: 30 },
    // More examples than one Gram matrix holds.
    { kernel: 'linear', classWeights: 'none', count: 2600, classes: 2, cost: 0.1 },
    { kernel: 'rbf', classWeights: 'balanced', count: 2600, classes: 2, cost: 1 },
  ])('agrees on biases and classes: %o', ({ count, classes, cost, ...options }) => {
    const examples = syntheticExamples(count, 20, classes, 1);
    const unseen = syntheticExamples(400, 20, classes, 2);
    writeFileSync(trainFile, libsvmText(examples));
    writeFileSync(testFile, libsvmText(unseen));
    const size = (label) => examples.labels.filter((other) => other === label).length;
    const weights = indices(classes).flatMap((label) => [`-w${label}`, `${count / classes / size(label)}`]);
    const flags = ['-t', options.kernel === 'rbf' ? '2' : '0', '-c', `${cost}`];
    execFileSync('svm-train', [...flags, ...(options.classWeights === 'none' ? [] : weights), trainFile, modelFile]);
    execFileSync('svm-predict', [testFile, modelFile, outFile]);

    const [svm] = train(examples, classes, { ...options, costs: [cost] });
    const rho = /^rho (.*)/m.exec(readFileSync(modelFile, 'utf8'))[1].split(' ');
    expect([...svm.weights.biases.data]).toEqual(rho.map((value) => expect.closeTo(-Number(value), 2)));
    const theirs = readFileSync(outFile, 'utf8').trim().split('\n').map(Number);
    const ours = predict(svm, unseen.rows);
    const decided = svmOutputs(svm, unseen.rows).flatMap((outputs, example) => {
      const winners = svm.pairs.map((pair, machine) => pair[outputs[machine] > 0 ? 0 : 1]);
      const votes = indices(classes).map((label) => winners.filter((winner) => winner === label).length);
      // LIBSVM gives a tied vote to the first class, and we to the surer one.
      const tied = votes.indexOf(Math.max(...votes)) !== votes.lastIndexOf(Math.max(...votes));
      return tied || outputs.some((output) => Math.abs(output) < 0.005) ? [] : [example];
    });
    expect(decided.length).toBeGreaterThan(350);
    expect(decided.map((example) => ours[example])).toEqual(decided.map((example) => theirs[example]));
  });
});
