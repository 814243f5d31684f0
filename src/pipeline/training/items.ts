// A corpus's recordings with their measurements: what training and scoring read.

import { InputError } from '../../core/errors.js';
import { IGNORE } from '../../core/events.js';
import { FRAME_RATE, type FrameRange, frameRange, PICTURE_RATE, splitRange } from '../../core/frames.js';
import { mapInOrder } from '../../core/in-order.js';
import { type Interval, type Seconds, subtract, union } from '../../core/interval.js';
import { counted } from '../../core/wording.js';
import type { Recording, Row } from '../../corpus/corpus.js';
import { errorAt } from '../../corpus/faults.js';
import { overruns } from '../../corpus/media-facts.js';
import { unscoredSpans } from '../../corpus/targets.js';
import { DecodeAhead } from '../batch/decode-ahead.js';
import type { Cache } from '../cache/cache.js';
import { castFaces, castRecording, type Turn } from '../features/casting.js';
import { isSoundMeasured, type Needs, type Prepared, prepareTask } from '../features/prepare.js';
import type { Variant } from '../features/variants.js';
import type { Workspace } from '../workspace.js';

/** One variant of a recording, with its labels. */
export interface Item {
  readonly recording: Recording;
  readonly prepared: Prepared;
}

/** An item for a model of segments: the rows to classify, each with its frames and face. */
export interface SegmentItem extends Item {
  readonly segments: readonly { readonly row: Row; readonly turn: Turn }[];
}

/** An item for a model of frames: the faces over its whole length. */
export interface FrameItem extends Item {
  readonly turns: readonly Turn[];
}

/** A network reads this far into ignored time, so that scored frames keep their context. */
const CONTEXT: Seconds = 1;
const SHOWN_FAILURES = 10;

function checkRecording(manifest: string, { rows, file }: Recording, prepared: Prepared, needs: Needs): void {
  if (needs.voice && !prepared.voice) throw new InputError(`${file}: has no sound, which audio features need.`);
  const length = Math.max(prepared.rows / FRAME_RATE, (prepared.tracked?.frames ?? 0) / PICTURE_RATE);
  const late = rows.find(
    (row) => row.label !== IGNORE && row.end > row.start && overruns(row, length + 1 / FRAME_RATE),
  );
  if (!late) return;
  const fault = `the label from ${late.start} to ${late.end} s ends after ${file}, which lasts ${length} s`;
  throw errorAt(manifest, late.line, `${fault}. "vocalburst corpus check" lists all such faults.`);
}

export interface Preparation {
  /** The manifest, for errors. */
  readonly manifest: string;
  readonly needs: Needs;
  readonly variantsOf: (recording: Recording) => readonly Variant[];
}

/** Each recording's variants, measured on the pool. Every file is tried before the broken ones are reported. */
export async function prepareAll(
  workspace: Workspace,
  recordings: readonly Recording[],
  { manifest, needs, variantsOf }: Preparation,
): Promise<Map<Recording, Prepared[]>> {
  const { pool, cache, signal, onProgress } = workspace;
  const ahead = new DecodeAhead(
    workspace,
    recordings.map(({ file }) => file),
  );
  const prepared = new Map<Recording, Prepared[]>();
  const failures = new Set<string>();
  const prepare = async (recording: Recording): Promise<void> => {
    const { file, channel, video } = recording;
    const request = { source: { file, channel, video }, needs, variants: variantsOf(recording), cache: cache.options };
    try {
      const decoded = (await isSoundMeasured(cache, request)) ? undefined : await ahead.take(file);
      const variants = await pool.run(prepareTask, { ...request, decoded });
      checkRecording(manifest, recording, variants[0]!, needs);
      prepared.set(recording, variants);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof InputError)) throw error;
      failures.add(error.message);
    }
  };
  let done = 0;
  try {
    for await (const _ of mapInOrder(recordings, { lanes: 2 * pool.jobs, ahead: recordings.length }, prepare))
      onProgress?.({ step: 'Measuring', done: ++done, total: recordings.length });
  } finally {
    await ahead.close();
  }
  if (failures.size === 0) return prepared;
  const hidden = failures.size - SHOWN_FAILURES;
  const rest = hidden > 0 ? [`… and ${counted(hidden, 'more file')}.`] : [];
  throw new InputError([...[...failures].slice(0, SHOWN_FAILURES), ...rest].join('\n'));
}

/** The frames of a span that lie in the recording; at least one. */
export function framesOf(span: Interval, { rows }: Prepared): FrameRange {
  const { from, to } = frameRange(span, FRAME_RATE);
  const first = Math.max(0, Math.min(from, rows - 1));
  return { from: first, to: Math.max(first + 1, Math.min(to, rows)) };
}

export async function segmentItem(cache: Cache, item: Item, rows: readonly Row[]): Promise<SegmentItem> {
  const asked = rows.map((row) => ({ ...framesOf(row, item.prepared), face: row.participant }));
  const turns = await castFaces(cache, item.prepared, asked);
  return { ...item, segments: rows.map((row, index) => ({ row, turn: turns[index]! })) };
}

export async function frameItem(cache: Cache, item: Item): Promise<FrameItem> {
  return { ...item, turns: await castRecording(cache, item.prepared, item.recording.participant) };
}

/** The scored time with some context, cut into pieces of at most `longest`. Another part's time is never in it. */
export function utterancesOf({ recording, prepared }: Item, longest: Seconds): FrameRange[] {
  const length = prepared.rows / FRAME_RATE;
  const scored = subtract({ start: 0, end: length }, unscoredSpans(recording));
  const read = scored.map(({ start, end }) => ({
    start: Math.max(0, start - CONTEXT),
    end: Math.min(length, end + CONTEXT),
  }));
  return union(read)
    .flatMap((span) => subtract(span, recording.masked))
    .flatMap((span) => splitRange(frameRange(span, FRAME_RATE), longest * FRAME_RATE));
}
