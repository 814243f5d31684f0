import { csvText } from '../corpus/csv.js';
import type { Classified } from '../pipeline/inference/classification.js';

/** `label` is the model's class and `reference` the corpus's own, so the table can be read as a corpus. */
export function classificationCsv(rows: readonly Classified[]): string {
  const classes = Object.keys(rows[0]?.scores ?? {});
  return csvText([
    ['file', 'start', 'end', 'label', 'score', 'speaker', 'reference', ...classes.map((label) => `score_${label}`)],
    ...rows.map(({ file, start, end, label, speaker, reference, scores }) => {
      const score = (of: string): number => Number(scores[of]!.toFixed(4));
      return [file, start, end, label, score(label), speaker, reference, ...classes.map(score)];
    }),
  ]);
}
