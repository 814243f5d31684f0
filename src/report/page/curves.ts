import { distinct } from '../../core/collections.js';
import type { DetectionResults, Learning, SweepResults } from '../../pipeline/results.js';
import { type Content, type Html, html } from '../html.js';
import { resultName } from '../tables/detection.js';
import { conditionsOf, levelName } from '../tables/sweep.js';
import { featureName } from '../tables/table.js';
import { type CurvePoint, curvePlot, legend } from './plots.js';

function panels(title: string, caption: string, names: readonly string[], plots: readonly Html[]): Html {
  return html`<section><h2>${title}</h2><p class="caption">${caption}</p>${legend(names)}<div class="panels">${plots}</div></section>`;
}

/** Validation score and training loss by epoch, for the systems that were trained that way. */
export function learningCurves(systems: readonly { name: string; learning?: Learning }[], metric: string): Content {
  const trained = systems.flatMap(({ name, learning }) => (learning?.history.length ? { name, ...learning } : []));
  if (trained.length === 0) return undefined;
  const curves = (value: 'validation' | 'loss'): CurvePoint[][] =>
    trained.map(({ history, bestEpoch }) =>
      history.map((record) => ({ x: record.epoch, y: record[value] ?? null, marked: record.epoch === bestEpoch })),
    );
  const x = { label: 'Epoch', tickFormat: (epoch: number) => (Number.isInteger(epoch) ? `${epoch}` : '') };
  const validated = trained.some(({ history }) => history.some(({ validation }) => validation !== undefined));
  return panels(
    'Learning curves',
    'A dot marks the epoch that was chosen.',
    trained.map(({ name }) => name),
    [
      ...(validated
        ? [
            curvePlot('Development set', curves('validation'), {
              x,
              y: { label: `${metric}, %`, percent: true, nice: true },
            }),
          ]
        : []),
      curvePlot('Training set', curves('loss'), { x, y: { label: 'Loss', zero: true, nice: true } }),
    ],
  );
}

export function rocCurves(results: DetectionResults['results']): Content {
  const labels = distinct(
    results.flatMap(({ classes }) => classes.flatMap(({ label, frames }) => (frames.roc.length > 0 ? label : []))),
  );
  const rate = { percent: true, domain: [0, 100] };
  const plots = labels.map((label) => {
    const curves = results.map(({ classes }) =>
      (classes.find((scores) => scores.label === label)?.frames.roc ?? []).map(([x, y]) => ({ x, y })),
    );
    return curvePlot(label, curves, {
      x: { ...rate, label: 'False positives, %' },
      y: { ...rate, label: 'True positives, %' },
      diagonal: true,
    });
  });
  return (
    plots.length > 0 &&
    panels('ROC curves', 'All scored frames, each class against the rest.', results.map(resultName), plots)
  );
}

export function sweepCurves(sweep: SweepResults): Html {
  const series = distinct(sweep.results.map(({ features }) => features));
  const plots = conditionsOf(sweep).map(({ name, heading, points }) => {
    const curves = series.map((features) =>
      points
        .filter((point) => point.features === features)
        .map((point) => ({ x: levelName(point), y: point.score, bounds: point.interval, marked: true })),
    );
    return curvePlot(name, curves, {
      x: { type: 'point', domain: distinct(points.map(levelName)), padding: 0.2, label: heading },
      y: { label: `${sweep.metric.toUpperCase()}, %`, percent: true, domain: [0, 100] },
    });
  });
  return panels('Robustness', 'Bands are 95% bootstrap intervals.', series.map(featureName), plots);
}
