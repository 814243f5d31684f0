import { writeWithoutReplacing } from '../core/atomic-files.js';
import { DEFAULT_SEED } from '../core/random.js';
import { readCorpus } from '../corpus/manifest.js';
import { whiteNoise } from '../pipeline/features/variants.js';
import { type Classified, classifyCorpus } from '../pipeline/inference/classification.js';
import { BUNDLED_MODEL, loadModel } from '../pipeline/model/file.js';
import { withWorkspace } from '../pipeline/workspace.js';
import { classificationCsv } from '../report/classification.js';
import { checkOptions, path } from './support/options.js';
import { CORPUS_CHECKS, type CorpusOptions } from './support/study.js';

export interface ClassifyOptions extends CorpusOptions {
  /** A model file. Default: the bundled one. */
  readonly model?: string;
  /** A CSV file to write. It must be new, since someone may have corrected the labels in an earlier one. */
  readonly out?: string;
}

/** A class and scores for each span of a corpus, in its order. Rows need no label. */
export async function classify(options: ClassifyOptions): Promise<Classified[]> {
  checkOptions('classify', options, { ...CORPUS_CHECKS, model: path.optional(), out: path.optional() });
  const { noiseSnr, seed = DEFAULT_SEED, out } = options;
  const model = await loadModel(options.model ?? BUNDLED_MODEL);
  const corpus = readCorpus(options.corpus, ['file', 'start', 'end']);
  for (const note of corpus.notes) options.onMessage?.(note);
  const rows = await withWorkspace(options, (workspace) =>
    classifyCorpus(workspace, corpus, model, whiteNoise(noiseSnr, seed)),
  );
  if (out !== undefined) await writeWithoutReplacing(out, classificationCsv(rows));
  return rows;
}
