import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PICTURE_RATE } from '../../core/frames.js';
import type { Colour } from '../../core/picture.js';
import type { Random } from '../../core/random.js';
import { runFfmpeg } from '../../media/ffmpeg.js';
import { RAW_SOUND, rawPictures } from '../../media/raw.js';
import { act } from './acting.js';
import { Canvas } from './canvas.js';
import { drawFace, randomLooks } from './face.js';
import type { Script } from './script.js';
import { randomVoice, speak } from './voice.js';

const WIDTH = 192;
const HEIGHT = 160;

/** Writes an MP4 in which a person drawn from `random` performs `script`. */
export async function recordScript(file: string, script: Script, random: Random, signal?: AbortSignal): Promise<void> {
  // ffmpeg has one standard input, which the pictures take.
  const scratch = await mkdtemp(join(tmpdir(), 'vocalburst-demo-'));
  try {
    const sound = join(scratch, 'sound.raw');
    await writeFile(sound, speak(script, randomVoice(random.fork('voice')), random.fork('noise')));
    const args = [
      [...rawPictures({ width: WIDTH, height: HEIGHT }), '-i', 'pipe:0'],
      [...RAW_SOUND, '-i', `file:${sound}`],
      ['-threads', '1', '-b:v', '90k', '-b:a', '48k', '-metadata', 'title=Synthetic speaker', '-y', `file:${file}`],
    ];
    await runFfmpeg(args.flat(), { name: file, input: film(script, random), signal });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function* film(script: Script, random: Random): Generator<Uint8Array> {
  const looks = randomLooks(random.fork('looks'));
  const expressionAt = act(script, random.fork('acting'));
  const room = random.fork('room');
  const wall: Colour = [room.uniform(130, 200), room.uniform(160, 210), room.uniform(170, 225)];
  const seat = {
    x: WIDTH / 2 + room.uniform(-3, 3),
    y: HEIGHT / 2 + room.uniform(-5, -1),
    width: room.uniform(76, 80),
  };
  for (let frame = 0; frame < script.duration * PICTURE_RATE; frame++) {
    const canvas = new Canvas(WIDTH, HEIGHT, wall);
    drawFace(canvas, looks, expressionAt(frame / PICTURE_RATE), seat);
    yield canvas.picture.planes;
  }
}
