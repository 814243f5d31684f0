import type { CorpusCheckResult } from '../commands/corpus-check.js';
import type { CorpusImportResult } from '../commands/corpus-import.js';
import type { CorpusSplitResult } from '../commands/corpus-split.js';
import { groupBy, sum } from '../core/collections.js';
import { counted, listed, printable, quoted } from '../core/wording.js';
import { SPLITS } from '../corpus/corpus.js';
import { describeFault, type Fault } from '../corpus/faults.js';
import type { CorpusStatistics } from '../corpus/statistics.js';
import { aligned } from '../report/terminal.js';

/** Longer lists are cut; `--json` has them whole. */
const LONGEST_LIST = 40;
const LEFT_OUT = '(left out)';

export function importSummary(result: Omit<CorpusImportResult, 'csv'>, written: string | undefined): string {
  const mapped = [
    ...groupBy(
      result.labels.filter((use) => use.mapped),
      (use) => use.label,
    ),
  ].map(([label, uses]) => [
    label || LEFT_OUT,
    listed(
      uses.map(({ text }) => quoted(text)),
      6,
    ),
    `${sum(uses.map(({ count }) => count))}`,
  ]);
  const unmapped = table(
    ['Not mapped', 'becomes', 'count'],
    result.labels
      .filter((use) => !use.mapped)
      .map(({ text, label, count }) => [quoted(text), label || LEFT_OUT, `${count}`]),
    2,
  );
  return paragraphs(
    table(['Class', 'from', 'count'], mapped, 2),
    unmapped &&
      `${unmapped}\nMap a text with --label TEXT=CLASS, or edit the output of --print-map and give it as --map.`,
    faultLines(result.faults),
    `Read as ${result.layout}: ${totals(result.statistics)}${written ? ` Wrote ${written}.` : ''}`,
  );
}

export function checkSummary({ faults, statistics }: CorpusCheckResult): string {
  const errors = faults.filter((fault) => fault.severity === 'error').length;
  const verdict = `${counted(errors, 'error')}, ${counted(faults.length - errors, 'warning')}.`;
  return paragraphs(
    classTable(statistics),
    speakerTable(statistics),
    faultLines(faults),
    `${totals(statistics)} ${verdict}`,
  );
}

export function splitSummary({ statistics, notes }: CorpusSplitResult): string {
  const speakers = SPLITS.map(
    (part) => `${part} ${statistics.speakers.filter((own) => own.speaker && own.parts.includes(part)).length}`,
  );
  return paragraphs(classTable(statistics), [`Speakers: ${speakers.join(', ')}.`, ...notes].join('\n'));
}

function totals({ files, filesWithoutLabels, classes, speakers }: CorpusStatistics): string {
  const negative = filesWithoutLabels > 0 ? ` (${filesWithoutLabels} without events)` : '';
  const labels = counted(sum(classes.map(({ count }) => count)), 'label');
  return `${counted(files, 'file')}${negative}, ${labels}, ${counted(speakers.filter((own) => own.speaker).length, 'named speaker')}.`;
}

function classTable({ classes }: CorpusStatistics): string {
  const rows = classes.map(({ label, count, seconds, medianSeconds, speakers, parts }) =>
    [label, count, seconds.toFixed(1), medianSeconds.toFixed(2), speakers, ...Object.values(parts)].map(String),
  );
  return table(['Class', 'count', 'seconds', 'median', 'speakers', ...Object.keys(classes[0]?.parts ?? {})], rows, 1);
}

function speakerTable({ classes, speakers }: CorpusStatistics): string {
  const rows = speakers.map(({ speaker, parts, files, counts }) =>
    [speaker || '(unknown)', parts.join('+') || '-', files, ...counts].map(String),
  );
  return table(['Speaker', 'part', 'files', ...classes.map(({ label }) => label)], rows, 2);
}

function faultLines(faults: readonly Fault[]): string {
  return faults
    .map((fault) => printable(describeFault({ ...fault, message: `${fault.severity}: ${fault.message}` })))
    .join('\n');
}

/** Aligned columns: the first `textColumns` to the left, the others to the right. */
function table(header: readonly string[], rows: readonly (readonly string[])[], textColumns: number): string {
  if (rows.length === 0) return '';
  const lines = [header, ...rows.slice(0, LONGEST_LIST)].map((cells) => cells.map(printable));
  const columns = aligned(
    header.map((_, column) => lines.map((cells) => cells[column]!)),
    (column) => column < textColumns,
  );
  const texts = lines.map((_, line) => columns.map((column) => column[line]).join('  '));
  if (rows.length > LONGEST_LIST) texts.push(`… and ${rows.length - LONGEST_LIST} more, which --json lists.`);
  return texts.join('\n');
}

function paragraphs(...texts: readonly string[]): string {
  return texts.filter(Boolean).join('\n\n');
}
