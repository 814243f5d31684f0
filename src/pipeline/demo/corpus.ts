import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../core/atomic-files.js';
import { indices } from '../../core/collections.js';
import { fileError, InputError } from '../../core/errors.js';
import { DEFAULT_SEED, Random } from '../../core/random.js';
import type { Progress } from '../../core/tasks.js';
import { csvText } from '../../corpus/csv.js';
import { recordScript } from './recording.js';
import { DEMO_CLASSES, writeScript } from './script.js';

export interface DemoCorpusOptions {
  readonly seed?: number;
  /** Each has one recording. */
  readonly speakers?: number;
  /** Segments of each class in each recording. */
  readonly segmentsPerClass?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

const HEADER = ['file', 'start', 'end', 'label', 'speaker'];
const SPEAKER_PREFIX = 'synthetic-';

/** Writes a corpus of drawn faces with synthesised voices into `folder`, and returns the path of its `labels.csv`. */
export async function generateDemoCorpus(folder: string, options: DemoCorpusOptions = {}): Promise<string> {
  const { seed = DEFAULT_SEED, speakers = 16, segmentsPerClass = 2, signal, onProgress } = options;
  const labels = join(folder, 'labels.csv');
  try {
    refuseToReplaceRealLabels(labels);
    mkdirSync(folder, { recursive: true });
    const rows: (string | number)[][] = [HEADER];
    for (const index of indices(speakers)) {
      const speaker = `${SPEAKER_PREFIX}${index + 1}`;
      const file = `${speaker}.mp4`;
      const random = new Random('demo', seed, index);
      const script = writeScript(random.shuffled(indices(segmentsPerClass).flatMap(() => DEMO_CLASSES)), random);
      await recordScript(join(folder, file), script, random, signal);
      rows.push(
        ...script.utterances.map(({ start, end, label }) => [file, start.toFixed(2), end.toFixed(2), label, speaker]),
      );
      onProgress?.({ step: 'Drawing the synthetic corpus', done: index + 1, total: speakers });
    }
    await writeAtomically(labels, csvText(rows));
    return labels;
  } catch (error) {
    throw fileError(folder, error);
  }
}

function refuseToReplaceRealLabels(labels: string): void {
  if (existsSync(labels) && !readFileSync(labels, 'utf8').startsWith(`${HEADER.join()}\n${SPEAKER_PREFIX}`)) {
    throw new InputError(`${labels}: the demo would replace these labels. Choose another folder.`);
  }
}
