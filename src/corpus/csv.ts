import Papa from 'papaparse';

export type Cell = string | number | undefined;

/** What a spreadsheet would run as a formula. Text that already has apostrophes gets one more, to stay reversible. */
const FORMULA = /^'*\s*[=+\-@\t\r]/;

/** CSV lines, each with its line end. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function csvText(rows: readonly (readonly Cell[])[]): string {
  if (rows.length === 0) return '';
  // A spreadsheet in a locale with decimal commas splits at semicolons, where an unquoted formula could begin.
  const quotes = (cell: Cell): boolean => typeof cell === 'string' && /[;\t]/.test(cell);
  return `${Papa.unparse([...rows], { newline: '\n', escapeFormulae: FORMULA, quotes })}\n`;
}

/** A cell as it was before `csvText` guarded it. */
export function unguarded(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
