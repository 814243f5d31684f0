// Runs a model over the sounds and faces of one call.
import { createEventDecoder } from '../../classify/decoding/decoder.js';
import type { VocalEvent } from '../../core/events.js';
import { FRAME_RATE, type Frames, splitRange } from '../../core/frames.js';
import { cachedFrames, openFrames, type StoredFrames } from '../cache/frames.js';
import { buildId } from '../cache/slots.js';
import { castRecording } from '../features/casting.js';
import { measureRecording, type Needs, type Prepared, type Source } from '../features/prepare.js';
import { Applier, allGarbage, posteriorColumns } from '../inference/posteriors.js';
import type { Model } from '../model/model.js';
import type { Workspace } from '../workspace.js';
import type { Voice } from './detection.js';
import { garbageWhileMuted } from './muted.js';

export interface Detector {
  readonly model: Model;
  /** Stands for the model's content. */
  readonly modelKey: string;
  readonly sensitivity?: number;
}

export interface Heard extends Voice {
  readonly events: readonly VocalEvent[];
}

const BLOCK = 60 * FRAME_RATE;

export class Listener {
  constructor(
    private readonly detector: Detector,
    private readonly workspace: Workspace,
  ) {}

  async prepare(source: Source, needs: Needs): Promise<Prepared> {
    return (await measureRecording(this.workspace, source, needs, [[]]))[0]!;
  }

  /**
   * Reads `face` throughout if it is given, and otherwise whichever face moves with the sound. `own` has the levels of a
   * sound that is one person's.
   */
  async hear(prepared: Prepared, { face, own }: { face?: string; own?: Float32Array } = {}): Promise<Heard> {
    const { cache, pool } = this.workspace;
    const { model, modelKey } = this.detector;
    const { source, voice, levels, tracked } = prepared;
    const turns = await castRecording(cache, prepared, face);
    const key = cache.key('posteriors', buildId(), modelKey, voice, levels, tracked?.keys, turns, !own);
    const posteriors = await cachedFrames(cache, key, () => {
      const blocks = new Applier(cache, model).posteriors(prepared, turns, pool);
      return own ? garbageWhileMuted(blocks, own) : blocks;
    });
    const stored = levels === undefined ? undefined : openFrames(cache, levels);
    return { source, levels: stored, posteriors, events: this.decode(posteriors) };
  }

  /** What stands for a sound that is not there: garbage in every frame. */
  async nothing(source: Source, rows: number): Promise<Heard> {
    const { cache } = this.workspace;
    const columns = posteriorColumns(this.detector.model);
    function* blocks(): Generator<Frames> {
      for (const range of splitRange({ from: 0, to: rows }, BLOCK)) yield allGarbage(columns, range);
    }
    return { source, posteriors: await cachedFrames(cache, cache.key('no sound', columns, rows), blocks), events: [] };
  }

  private decode(posteriors: StoredFrames): VocalEvent[] {
    const { model, sensitivity } = this.detector;
    const decoder = createEventDecoder(model.decoder, { sensitivity });
    const blocks = splitRange({ from: 0, to: posteriors.rows }, BLOCK);
    return [...blocks.flatMap((range) => decoder.push(posteriors.read(range))), ...decoder.flush()];
  }
}
