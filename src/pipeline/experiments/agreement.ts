// One set of labels scored against another.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { collect, groupBy } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import { mapInOrder } from '../../core/in-order.js';
import { counted } from '../../core/wording.js';
import { type Corpus, type Recording, speakersOf } from '../../corpus/corpus.js';
import { withoutSplit } from '../../corpus/partition.js';
import { type LabelledTwice, scoreAgreement } from '../../evaluate/agreement.js';
import { probe } from '../../media/probe.js';
import type { AgreementResults } from '../results.js';
import type { Workspace } from '../workspace.js';
import type { Findings } from './findings.js';

type Pair = readonly [Recording, Recording];

/** Recordings with the same path and channel. Two annotators often keep their own copies, so a unique name does too. */
function pairUp(reference: readonly Recording[], other: readonly Recording[]): Pair[] {
  const path = ({ file, channel }: Recording): string => `${channel} ${file}`;
  const name = ({ file, channel }: Recording): string => `${channel} ${basename(file)}`;
  const [byPath, byName, ownByName] = [groupBy(other, path), groupBy(other, name), groupBy(reference, name)];
  return reference.flatMap((recording): Pair[] => {
    const unique = ownByName.get(name(recording))!.length === 1;
    const matches = byPath.get(path(recording)) ?? (unique ? byName.get(name(recording)) : undefined);
    return matches?.length === 1 ? [[recording, matches[0]!]] : [];
  });
}

export async function runAgreement(
  { pool, signal }: Workspace,
  reference: Corpus,
  other: Corpus,
  seed: number,
): Promise<Findings<AgreementResults>> {
  const [first, second] = [withoutSplit(reference).recordings, withoutSplit(other).recordings];
  const pairs = pairUp(first, second);
  if (pairs.length === 0) throw new InputError(`${reference.path} and ${other.path} have no recording in common.`);
  const labelled = async ([own, theirs]: Pair): Promise<LabelledTwice> => ({
    speaker: speakersOf([own]).join('+'),
    recording: own.file,
    reference: own.labels,
    other: theirs.labels,
    duration: existsSync(own.file) ? (await probe(own.file, { signal })).duration : undefined,
  });
  const recordings = await collect(mapInOrder(pairs, { lanes: pool.jobs, ahead: pairs.length }, labelled));
  const unpaired = first.length + second.length - 2 * pairs.length;
  const endless = recordings.filter(({ duration }) => duration === undefined).length;
  const notes = [
    ...(unpaired > 0 ? [`Left out ${counted(unpaired, 'recording')} that only one set has.`] : []),
    ...(endless > 0
      ? [`The length of ${counted(endless, 'recording')} is unknown, and is taken from the last label.`]
      : []),
  ];
  const names = { reference: reference.path, other: other.path };
  return {
    results: { kind: 'agreement', title: 'Agreement', ...names, notes, results: [scoreAgreement(recordings, seed)] },
  };
}
