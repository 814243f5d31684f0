// Observable Plot, drawn without a browser. Series get their colours by index, because Plot would take a class named
// "red" for a colour.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { distinct } from '../../core/collections.js';
import type { Bounds, Score } from '../../evaluate/scores.js';
import { type Html, html, trusted } from '../html.js';

/** Okabe and Ito's colours, which colour-blind readers can tell apart, and three more. */
const COLOURS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#cc79a7',
  '#e69f00',
  '#56b4e9',
  '#3b3b3b',
  '#7b52ab',
  '#8c6d31',
  '#999999',
];
export const MAX_SERIES: number = COLOURS.length;

const CHARACTER_WIDTH = 6.8;
const GUIDE = { stroke: '#8793a5', strokeDasharray: '3 3' } as const;

function colourOf(series: number): string {
  return COLOURS[series % COLOURS.length]!;
}

function draw(options: Plot.PlotOptions): Html {
  const { document } = parseHTML('<html></html>');
  return trusted(Plot.plot({ document, className: 'plot', style: { fontSize: '12px' }, ...options }).outerHTML);
}

export function legend(names: readonly string[]): Html {
  const entries = names.map((name, series) => html`<li><i style="background:${colourOf(series)}"></i>${name}</li>`);
  return html`${names.length > 1 && html`<ul class="legend">${entries}</ul>`}`;
}

export interface Estimate {
  readonly row: string;
  readonly series: string;
  readonly score: Score;
  readonly bounds: Bounds;
}

/** Scores as dots on their intervals, with a guide at the level of chance. */
export function intervalPlot(estimates: readonly Estimate[], label: string, chance: number): Html {
  const rows = distinct(estimates.map(({ row }) => row));
  const series = distinct(estimates.map((estimate) => estimate.series));
  const drawn = estimates.filter(({ score }) => score !== null);
  const lowest = Math.min(chance, ...drawn.map(({ score, bounds }) => bounds?.[0] ?? score!));
  const y = (estimate: Estimate): number =>
    rows.indexOf(estimate.row) +
    (0.7 * (series.indexOf(estimate.series) - (series.length - 1) / 2)) / (series.length + 0.5);
  const colour = (estimate: Estimate): string => colourOf(series.indexOf(estimate.series));
  const plot = draw({
    width: 940,
    height: 56 + rows.length * (18 + 12 * series.length),
    marginLeft: 24 + CHARACTER_WIDTH * Math.min(40, Math.max(...rows.map(({ length }) => length))),
    marginTop: 12,
    marginBottom: 44,
    x: {
      label: `${label}, %`,
      percent: true,
      domain: [10 * Math.floor(10 * lowest - 0.01), 100].map((end) => Math.max(0, end)),
      grid: true,
      labelArrow: false,
      labelAnchor: 'center',
    },
    y: {
      domain: [rows.length - 0.5, -0.5],
      ticks: [...rows.keys()],
      tickFormat: (row: number) => rows[row],
      tickSize: 0,
      label: null,
    },
    marks: [
      Plot.ruleX([chance], GUIDE),
      Plot.ruleY(
        drawn.filter(({ bounds }) => bounds),
        {
          y,
          x1: ({ bounds }) => bounds[0],
          x2: ({ bounds }) => bounds[1],
          stroke: colour,
          strokeWidth: 2.5,
          strokeOpacity: 0.5,
        },
      ),
      Plot.dot(drawn, { y, x: 'score', fill: colour, r: 4 }),
    ],
  });
  return html`<figure>${legend(series)}${plot}<figcaption>${label} with 95% intervals. The dashed line is chance.</figcaption></figure>`;
}

export interface CurvePoint {
  readonly x: number | string;
  readonly y: Score;
  readonly bounds?: Bounds;
  readonly marked?: boolean;
}

export interface Axes {
  readonly x: Plot.ScaleOptions;
  readonly y: Plot.ScaleOptions;
  /** Draws the diagonal of a ROC plot. */
  readonly diagonal?: boolean;
}

/** A curve for each series, in the colours of `legend`. */
export function curvePlot(title: string, curves: readonly (readonly CurvePoint[])[], { x, y, diagonal }: Axes): Html {
  const axis = { grid: true, labelArrow: false, labelAnchor: 'center' } as const;
  const marks = curves.flatMap((points, series) => {
    const colour = colourOf(series);
    const banded = points.filter(({ bounds }) => bounds);
    return [
      Plot.areaY(banded, {
        x: 'x',
        y1: ({ bounds }) => bounds[0],
        y2: ({ bounds }) => bounds[1],
        fill: colour,
        fillOpacity: 0.1,
      }),
      Plot.line(points, { x: 'x', y: 'y', stroke: colour, strokeWidth: 1.75 }),
      Plot.dot(
        points.filter(({ marked }) => marked),
        { x: 'x', y: 'y', fill: colour, r: 3.5 },
      ),
    ];
  });
  const plot = draw({
    width: 440,
    height: diagonal ? 400 : 300,
    marginLeft: 54,
    marginBottom: 44,
    marginTop: 12,
    x: { ...axis, ...x },
    y: { ...axis, ...y },
    marks: [
      diagonal
        ? Plot.line(
            [
              [0, 0],
              [1, 1],
            ],
            GUIDE,
          )
        : null,
      ...marks,
    ],
  });
  return html`<figure><h3>${title}</h3>${plot}</figure>`;
}
