import { type Content, type Html, html } from '../html.js';
import { type Cell, type Column, columnGroups, type Table } from '../tables/table.js';

/** With more columns than this, a matrix gets small cells, and intervals go under their scores. */
const ROOMY_COLUMNS = 7;
/** The longest heading that fits over a small cell. */
const SHORT_HEADING = 5;

function classList(classes: Readonly<Record<string, unknown>>): string {
  return Object.keys(classes)
    .filter((name) => classes[name])
    .join(' ');
}

function cellHtml({ text, interval, strong, shade }: Cell, { words }: Column, ranged: boolean): Html {
  if (shade !== undefined) {
    const ink = shade > 0.6 ? '#fff' : shade > 0 ? 'inherit' : '#aab3c1';
    return html`<td style="background:rgb(0 84 150/${(0.03 + 0.97 * shade).toFixed(2)});color:${ink}">${text}</td>`;
  }
  const bounds = interval && html`<small>[${interval.join(', ')}]</small>`;
  return html`<td class="${classList({ words, strong, ranged: ranged && !interval })}">${text}${bounds}</td>`;
}

function tableHtml({ columns, rows }: Table, classes: Readonly<Record<string, unknown>>): Html {
  // A column with intervals keeps room for them in every row, so that its scores stay in line.
  const ranged = columns.map((_, column) => rows.some((row) => row[column]!.interval));
  const groups = columnGroups(columns).map(
    ({ name, span }) => html`<th colspan="${span}">${name && html`<span>${name}</span>`}</th>`,
  );
  const headings = columns.map(
    ({ name, words }, i) => html`<th class="${classList({ words, ranged: ranged[i] })}"><span>${name}</span></th>`,
  );
  const body = rows.map((row) => html`<tr>${row.map((cell, i) => cellHtml(cell, columns[i]!, ranged[i]!))}</tr>\n`);
  return html`<div class="scroll"><table class="${classList({ ...classes, bounded: ranged.includes(true) })}">
<thead>${groups.length > 0 && html`<tr>${groups}</tr>`}<tr>${headings}</tr></thead>
<tbody>${body}</tbody></table></div>`;
}

/** A table under its own heading, followed by whatever belongs with it. */
export function tableSection(table: Table, after?: Content): Html {
  return html`<section><h2>${table.title}</h2><p class="caption">${table.caption}</p>${tableHtml(table, { scores: true, stacked: table.columns.length > ROOMY_COLUMNS })}${after}</section>`;
}

export function confusionSection(matrices: readonly Table[]): Content {
  const figures = matrices.map((matrix) => {
    const small = matrix.columns.length <= ROOMY_COLUMNS;
    const turned = !small && matrix.columns.some(({ name }) => name.length > SHORT_HEADING);
    return html`<figure><h3>${matrix.title}</h3><p class="caption">${matrix.caption}</p>${tableHtml(matrix, { matrix: true, small, turned })}</figure>`;
  });
  return figures.length > 0 && html`<section><h2>Confusion matrices</h2><div class="panels">${figures}</div></section>`;
}
