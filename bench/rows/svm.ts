import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { svmSchema, trainSvms } from '../../src/classify/svm/svm.js';
import { bestCommandCpu, bestCpu, inScratchFolder, type Row } from '../measure.js';
import { type Examples, hasLibsvm, libsvmText, syntheticExamples } from '../peers/libsvm.js';

const CLASSES = 4;

/** LIBSVM's CPU seconds, less those for reading its text: the same rows under one label, which trains nothing. */
function libsvmSeconds(examples: Examples, kernel: string, folder: string): number {
  const train = (labels: readonly number[]): number => {
    writeFileSync(join(folder, 'data'), libsvmText({ ...examples, labels }));
    const options = ['-q', '-t', kernel === 'linear' ? '0' : '2', '-c', '1', '-m', '1000'];
    return bestCommandCpu(['svm-train', ...options, join(folder, 'data'), join(folder, 'model')]);
  };

  return train(examples.labels) - train(examples.labels.map(() => 0));
}

export async function measure(): Promise<Row[]> {
  const examples = syntheticExamples(1600, 441, CLASSES, 1);
  const rows: Row[] = [];
  for (const kernel of ['linear', 'rbf']) {
    const options = svmSchema.parse({ kernel, costs: [1], classWeights: 'none' });
    rows.push({
      work: `SVM, 1,600 x 441, ${kernel}`,
      peer: 'LIBSVM',
      target: 2.5,
      ours: await bestCpu(() => trainSvms(examples.rows, examples.labels, CLASSES, options)),
      ...(hasLibsvm && { theirs: await inScratchFolder((folder) => libsvmSeconds(examples, kernel, folder)) }),
    });
  }
  return rows;
}
