import type { InputError } from '../../core/errors.js';
import type { Interval, Seconds } from '../../core/interval.js';
import { quoted } from '../../core/wording.js';
import { errorAt } from '../faults.js';
import { lineCounter } from '../text-file.js';
import { parseTime, roundTime } from '../time.js';
import { type Annotation, type AnnotationFile, type Tier, withoutOverlaps } from './tier.js';

/**
 * The values of a Praat text file. Praat reads only strings, numbers and flags, and skips the names between them, so
 * the long and the short form are the same to it.
 */
class Values {
  line = 1;
  private readonly pattern = /"[^"]*(?:""[^"]*)*"?|![^\r\n]*|\[[^\][\n]*\]|[^\s="]+/g;
  private readonly lineAt: (offset: number) => number;

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {
    this.lineAt = lineCounter(text);
  }

  string(what: string): string {
    const token = this.next(what);
    if (token.length < 2 || !token.startsWith('"') || !token.endsWith('"')) throw this.unexpected(what, token);
    return token.slice(1, -1).replaceAll('""', '"');
  }

  number(what: string): number {
    const token = this.next(what);
    const value = parseTime(token);
    if (value === undefined) throw this.unexpected(what, token);
    return value;
  }

  span(what: string): Interval {
    return { start: this.number(`the start of ${what}`), end: this.number(`the end of ${what}`) };
  }

  /** Reads a count, and then that many items. */
  list<Item>(what: string, read: () => Item): Item[] {
    const count = this.number(`the number of ${what}`);
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  next(what: string): string {
    const token = this.take();
    if (token === undefined) throw errorAt(this.file, this.line, `the TextGrid ends before ${what}. It is cut short.`);
    return token;
  }

  take(): string | undefined {
    for (let match = this.pattern.exec(this.text); match; match = this.pattern.exec(this.text)) {
      if (!/^["<\d+.-]/.test(match[0])) continue;
      this.line = this.lineAt(match.index);
      return match[0];
    }
    return undefined;
  }

  unexpected(what: string, token: string): InputError {
    return errorAt(this.file, this.line, `expected ${what}, but found ${quoted(token)}. Save it again from Praat.`);
  }
}

/** Reads the long or the short text form. Empty intervals are gaps, and are left out. */
export function parseTextGrid(text: string, file: string): AnnotationFile {
  if (!/^[^"]*"ooTextFile[^"]*"[^"]*"TextGrid"/.test(text.slice(0, 1000)))
    throw errorAt(file, 1, 'is not a TextGrid in text form. In Praat, choose "Save as text file".');
  const values = new Values(text, file);
  values.string('the file type');
  values.string('the object class');
  const extent = values.span('the grid');
  const tiers = values.next('the tiers') === '<absent>' ? [] : values.list('tiers', () => readTier(values));
  const rest = values.take();
  if (rest !== undefined) throw values.unexpected('the end of the file, going by its sizes', rest);
  return { tiers, extent };
}

function readTier(values: Values): Tier {
  const kind = values.string('the class of a tier');
  if (kind !== 'IntervalTier' && kind !== 'TextTier') throw values.unexpected('IntervalTier or TextTier', kind);
  const name = values.string('the name of a tier');
  values.span('a tier');
  const annotations = values.list('intervals or points', (): Annotation => {
    const start = values.number('a time');
    const end = kind === 'TextTier' ? start : values.number('the end of an interval');
    return { start, end, label: values.string('a label in quotes'), line: values.line };
  });
  return { name, annotations: annotations.filter(({ label }) => label.trim() !== '') };
}

/** The long text form, for a recording of the given length. */
export function textGridText(tiers: readonly Tier[], duration: Seconds): string {
  const rounded = tiers.map((tier) => ({
    ...tier,
    annotations: tier.annotations
      .map(({ start, end, label }) => ({ start: roundTime(start), end: roundTime(end), label }))
      .filter(({ start, end }) => end > start),
  }));
  // Praat refuses a grid without a tier, or without length.
  const layers = withoutOverlaps(rounded.length > 0 ? rounded : [{ name: 'events', annotations: [] }]);
  const end = Math.max(roundTime(duration), ...layers.map(({ annotations }) => annotations.at(-1)?.end ?? 0)) || 0.01;
  const header = `File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = ${end}\ntiers? <exists>\n`;
  return `${header}size = ${layers.length}\nitem []:\n${layers.map((tier, index) => tierText(tier, index, end)).join('')}`;
}

function tierText({ name, annotations }: Tier, index: number, end: Seconds): string {
  const intervals: Annotation[] = [];
  const fillUntil = (time: Seconds): void => {
    const start = intervals.at(-1)?.end ?? 0;
    if (start < time) intervals.push({ start, end: time, label: '' });
  };
  for (const annotation of annotations) {
    fillUntil(annotation.start);
    intervals.push(annotation);
  }
  fillUntil(end);
  const body = intervals.map(
    (interval, place) => `        intervals [${place + 1}]:
            xmin = ${interval.start}
            xmax = ${interval.end}
            text = ${praatString(interval.label)}\n`,
  );
  return `    item [${index + 1}]:
        class = "IntervalTier"
        name = ${praatString(name)}
        xmin = 0
        xmax = ${end}
        intervals: size = ${intervals.length}\n${body.join('')}`;
}

function praatString(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}
