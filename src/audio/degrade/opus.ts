import { SAMPLE_RATE, type Samples } from '../../core/frames.js';
import { streamFfmpeg } from '../../media/ffmpeg.js';
import { RAW_SOUND } from '../../media/raw.js';

/** Skips the seconds of sound that ffmpeg would otherwise decode twice to identify a stream. */
const NO_PROBE = ['-probesize', '32', '-analyzeduration', '0'];
/** Silence after the sound, so that the codec's last frame is complete and its input never empty. */
const RUN_OUT = SAMPLE_RATE / 25;

/** Encodes as a voice call would and decodes again. Ogg records the codec's delay, so times and length are kept. */
export async function* throughOpus(blocks: Samples, kbps: number, signal?: AbortSignal): AsyncGenerator<Float32Array> {
  let owed = 0;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    for await (const block of blocks) {
      owed += block.length;
      yield new Uint8Array(block.slice().buffer);
    }
    yield new Uint8Array(4 * RUN_OUT);
  }
  const options = { name: 'the Opus round trip', signal };
  const codec = [
    '-c:a',
    'libopus',
    '-b:a',
    `${Math.round(1000 * kbps)}`,
    '-application',
    'voip',
    '-compression_level',
    '3',
  ];
  const encoded = streamFfmpeg(
    [...NO_PROBE, ...RAW_SOUND, '-i', 'pipe:0', ...codec, '-threads', '1', '-f', 'ogg', 'pipe:1'],
    { ...options, input: bytes() },
    4096,
  );
  const decoding = [...NO_PROBE, '-f', 'ogg', '-i', 'pipe:0', '-threads', '1', ...RAW_SOUND, 'pipe:1'];
  for await (const decoded of streamFfmpeg(decoding, { ...options, input: encoded })) {
    const samples = new Float32Array(decoded.buffer, decoded.byteOffset, Math.min(owed, decoded.length / 4));
    owed -= samples.length;
    yield samples;
  }
}
