import type { DetectionResults, Results, SegmentResults } from '../../pipeline/results.js';
import { type Content, type Html, html, page } from '../html.js';
import { resultName } from '../tables/detection.js';
import { countTables, dataFacts, tablesOf } from '../tables/results.js';
import { classifierHeading, systemName } from '../tables/segments.js';
import { featureName } from '../tables/table.js';
import { learningCurves, rocCurves, sweepCurves } from './curves.js';
import { type FaceBases, faceSections } from './faces.js';
import { intervalPlot, MAX_SERIES } from './plots.js';
import { REPORT_STYLE } from './style.js';
import { confusionSection, tableSection } from './tables.js';

/** The plots of a page, by where they go: above all tables, under the first one, and before the details. */
interface Figures {
  readonly opening?: Content;
  readonly headline?: Content;
  readonly curves?: Content;
}

function segmentFigures({ results }: SegmentResults): Figures {
  const estimates = results.map((result) => ({
    row: featureName(result.features),
    series: classifierHeading(result),
    score: result.uar,
    bounds: result.intervals.uar,
  }));
  const chance = 1 / Math.max(1, results[0]!.recalls.filter((recall) => recall !== null).length);
  return {
    headline: results.length > 1 && intervalPlot(estimates, 'UAR', chance),
    curves: learningCurves(
      results.map((result) => ({ name: systemName(result), learning: result.learning })),
      'UAR',
    ),
  };
}

function detectionFigures({ results }: DetectionResults): Figures {
  const estimates = results.map((result) => ({
    row: result.row,
    series: [result.column, result.smoothed ? 'smoothed' : !result.column && 'plain'].filter(Boolean).join(', '),
    score: result.uaauc,
    bounds: result.intervals.uaauc,
  }));
  const rank = ({ chosen, uaauc }: (typeof results)[number]): number => Number(chosen ?? false) + (uaauc ?? 0);
  const best = results.toSorted((a, b) => rank(b) - rank(a)).slice(0, MAX_SERIES);
  const shown = results.filter((result) => best.includes(result));
  return {
    headline: results.length > 1 && intervalPlot(estimates, 'UAAUC', 0.5),
    curves: [
      rocCurves(shown),
      learningCurves(
        shown.map((result) => ({ name: resultName(result), learning: result.learning })),
        'UAAUC',
      ),
      shown.length < results.length &&
        html`<p class="caption">The curves show the best ${shown.length} of ${results.length}; results.json holds all.</p>`,
    ],
  };
}

function figuresOf(results: Results): Figures {
  switch (results.kind) {
    case 'segments':
      return segmentFigures(results);
    case 'detection':
      return detectionFigures(results);
    case 'sweep':
      return { opening: sweepCurves(results) };
    case 'agreement':
      return {};
  }
}

function runSection({ command, corpus, recipe, options, seed }: Results['run']): Html {
  const recipeText =
    options !== undefined &&
    html`<details><summary>All options</summary><pre>${JSON.stringify(options, null, 2)}</pre></details>`;
  return html`<section><h2>How this was made</h2><dl>
<dt>Command</dt><dd><code>${command}</code></dd>
<dt>Corpus</dt><dd><code>${corpus}</code></dd>
${(recipe || recipeText) && html`<dt>Recipe</dt><dd><code>${recipe}</code>${recipeText}</dd>`}
<dt>Seed</dt><dd><code>${seed}</code></dd>
</dl></section>`;
}

/** The whole report as one file that needs no script and no network. */
export async function reportPage(results: Results, faces: FaceBases): Promise<string> {
  const { title, run, notes } = results;
  const { scores, confusions } = tablesOf(results);
  const { opening, headline, curves } = figuresOf(results);
  const facts = dataFacts(results);
  const body = html`<header><p>vocalburst</p><h1>${title}</h1><p><code>${run.command}</code></p></header>
<main>
${notes.length > 0 && html`<ul class="notes">${notes.map((note) => html`<li>${note}</li>`)}</ul>`}
${opening}
${scores.filter(({ detail }) => !detail).map((table, index) => tableSection(table, index === 0 && headline))}
${curves}
${scores.filter(({ detail }) => detail).map((table) => tableSection(table))}
${confusionSection(confusions)}
${countTables(results).map((table) => tableSection(table))}
${facts.length > 0 && html`<ul>${facts.map((fact) => html`<li>${fact}</li>`)}</ul>`}
${await faceSections(faces)}
${runSection(run)}
</main>`;
  return page({ title, body, style: REPORT_STYLE });
}
