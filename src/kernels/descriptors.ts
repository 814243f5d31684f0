import { once } from '../core/once.js';
import { FrameAnalysis, type MeasureFrames, type OpenAnalysis, openAnalysis } from './frame-analysis.js';
import { loadKernel } from './loader.js';

interface Exports {
  openAudio: OpenAnalysis;
  openShort: OpenAnalysis;
  openLong: OpenAnalysis;
  openVoice: OpenAnalysis;
  measureAudio: MeasureFrames;
  measureShort: MeasureFrames;
  measureLong: MeasureFrames;
  filterRasta(analysis: number, rows: number, count: number, firstFrame: number, state: number): void;
  measureVoice(analysis: number, samples: number, rows: number, count: number, state: number): void;
  smoothRows(rows: number, count: number, width: number, gapped: number, output: number): void;
  differentiateRows(rows: number, count: number, width: number, output: number): void;
}

/** A row of `audioFrames`: the set's nine contours, with the pitch not yet cleaned. */
export const AUDIO_ROW = { pitch: 7, width: 9 } as const;
/** A row of `shortFrames`: the auditory mean, the RASTA mean, RMS, 26 RASTA bands, 15 of spectral shape, 14 MFCCs. */
export const SHORT_ROW = { bands: 3, flux: 35, width: 58 } as const;
/** A row of `longFrames`. Each of up to six pitch candidates is a frequency and a voicing strength. */
export const LONG_ROW = { zeroCrossings: 0, rms: 1, candidateCount: 2, candidates: 3, width: 15 } as const;
/** A row of `VoiceQuality`, which fills the four columns after voicing. */
export const VOICE_ROW = { pitch: 0, voicing: 1, zeroCrossings: 6, width: 7 } as const;
/** Samples before a frame that `VoiceQuality` may read. */
export const VOICE_LOOK_BACK = 800;

const RASTA_STATE_BYTES = 7 * 5 * 16;
const VOICE_STATE_BYTES = 48;

const kernel = once(() => loadKernel<Exports>('descriptors'));

/** The `audio` set's measurements of 50 ms frames. */
export const audioFrames = once(() => {
  const { heap, exports } = kernel();
  return new FrameAnalysis(heap, exports.openAudio, exports.measureAudio, AUDIO_ROW.width);
});

/** ComParE's measurements of 20 ms frames. The first row's flux means nothing, and `RastaFilter` completes the rest. */
export const shortFrames = once(() => {
  const { heap, exports } = kernel();
  return new FrameAnalysis(heap, exports.openShort, exports.measureShort, SHORT_ROW.width);
});

/** ComParE's measurements of 60 ms frames. */
export const longFrames = once(() => {
  const { heap, exports } = kernel();
  return new FrameAnalysis(heap, exports.openLong, exports.measureLong, LONG_ROW.width);
});

const voiceAnalysis = once(() => openAnalysis(kernel().heap, kernel().exports.openVoice));

/** Lets the kernel change rows and a stream's state. The state lives outside its memory, so a stream needs no closing. */
function update(rows: Float32Array, state: Uint8Array, work: (rows: number, state: number) => void): void {
  const { heap } = kernel();
  heap.scoped(() => {
    const rowsAt = heap.copy(rows);
    const stateAt = heap.copy(state);
    work(rowsAt, stateAt);
    rows.set(heap.floats(rowsAt, rows.length));
    state.set(heap.bytes(stateAt, state.length));
  });
}

/** The RASTA filter of one stream. */
export class RastaFilter {
  private readonly state = new Uint8Array(RASTA_STATE_BYTES);

  /** Completes consecutive rows of `shortFrames` in place. */
  apply(rows: Float32Array, firstFrame: number): void {
    const { address } = shortFrames();
    update(rows, this.state, (rowsAt, stateAt) => {
      kernel().exports.filterRasta(address, rowsAt, rows.length / SHORT_ROW.width, firstFrame, stateAt);
    });
  }
}

/** Jitter, shimmer and the harmonics-to-noise ratio of one stream. */
export class VoiceQuality {
  private readonly state = new Uint8Array(VOICE_STATE_BYTES);

  /** Completes consecutive rows that hold a pitch. `samples` start `VOICE_LOOK_BACK` before the first row's frame. */
  apply(rows: Float32Array, samples: Float32Array): void {
    const { heap, exports } = kernel();
    const analysis = voiceAnalysis();
    update(rows, this.state, (rowsAt, stateAt) => {
      const firstFrame = heap.copy(samples) + 4 * VOICE_LOOK_BACK;
      exports.measureVoice(analysis, firstFrame, rowsAt, rows.length / VOICE_ROW.width, stateAt);
    });
  }
}

function filterRows(rows: Float32Array, filter: (input: number, output: number) => void): Float32Array {
  const { heap } = kernel();
  return heap.scoped(() => {
    const input = heap.copy(rows);
    const output = heap.reserve(rows.byteLength + 16);
    filter(input, output);
    return heap.floats(output, rows.length).slice();
  });
}

/** The mean of each row and its neighbours. In the first `gapped` columns a zero stays zero and counts in no mean. */
export function smoothRows(rows: Float32Array, width: number, gapped: number): Float32Array {
  const count = rows.length / width;
  return filterRows(rows, (input, output) => kernel().exports.smoothRows(input, count, width, gapped, output));
}

/** The regression deltas over two rows each way. */
export function differentiateRows(rows: Float32Array, width: number): Float32Array {
  const count = rows.length / width;
  return filterRows(rows, (input, output) => kernel().exports.differentiateRows(input, count, width, output));
}
