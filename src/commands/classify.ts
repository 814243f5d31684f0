import { readCorpus } from '../corpus/manifest.js';
import { type Classified, classifyCorpus } from '../pipeline/applying/classification.js';
import { whiteNoise } from '../pipeline/features/variants.js';
import { loadModel } from '../pipeline/model/file.js';
import { withWorkspace } from '../pipeline/workspace.js';
import { checkOptions, path } from './options.js';
import { CORPUS_CHECKS, type CorpusOptions, DEFAULT_SEED } from './study.js';

export interface ClassifyOptions extends CorpusOptions {
  /** A model file. Default: the bundled one. */
  readonly model?: string;
}

/** A class and scores for each span of a corpus, in its order. Rows need no label. */
export async function classify(options: ClassifyOptions): Promise<Classified[]> {
  checkOptions('classify', options, { ...CORPUS_CHECKS, model: path.optional() });
  const { noiseSnr, seed = DEFAULT_SEED } = options;
  const model = await loadModel(options.model ?? 'bundled');
  const corpus = readCorpus(options.corpus);
  for (const note of corpus.notes) options.onMessage?.(note);
  return withWorkspace(options, (workspace) => classifyCorpus(workspace, corpus, model, whiteNoise(noiseSnr, seed)));
}
