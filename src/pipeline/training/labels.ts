// The labels and classes that a dataset holds.

import { distinct } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { GARBAGE } from '../../core/events.js';
import { listed, quoted } from '../../core/wording.js';
import { classesOf, type Row, recordingsOf, SPLITS, type Split } from '../../corpus/corpus.js';
import { eventsOf } from '../../corpus/targets.js';
import type { Dataset } from './dataset.js';

/** The segments or events of a part. */
export function labelsOf(dataset: Dataset, split: Split): Row[] {
  return dataset.task === 'segments'
    ? dataset[split].flatMap(({ segments }) => segments.map(({ row }) => row))
    : dataset[split].flatMap(({ recording }) => eventsOf(recording));
}

/** The classes that training has examples of. Throws where they are too few, or another part has one not `known`. */
export function classesToLearn(dataset: Dataset, known: readonly string[] = []): string[] {
  const classesIn = (split: Split): string[] => classesOf(recordingsOf(labelsOf(dataset, split)));
  const classes = distinct([...(dataset.task === 'frames' ? [GARBAGE] : []), ...classesIn('train')]);
  const empty = distinct(SPLITS.flatMap(classesIn)).filter((label) => ![...classes, ...known].includes(label));
  if (empty.length > 0) {
    const advice = 'Label some there, or relabel those rows as garbage or ignore.';
    throw new InputError(`The training part has no example of ${listed(empty.map(quoted))}. ${advice}`);
  }
  // Rejected false alarms alone are a lesson for a detector that is adapted.
  if (classes.length >= 2 || (dataset.task === 'frames' && known.length > 0)) return classes;
  const held = classes.length > 0 ? `only the class ${quoted(classes[0]!)}` : 'no usable label';
  const wanted = dataset.task === 'frames' ? 'some events' : 'segments of at least two classes';
  throw new InputError(`The training part has ${held}. Label ${wanted} in it.`);
}
