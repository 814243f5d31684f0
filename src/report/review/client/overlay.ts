import { PICTURE_RATE } from '../../../core/frames.js';
import { type Face, type PagePoints, PIECE_FRAMES } from '../data.js';
import { byId, clearedContext, element, oncePerFrame, tinted } from './dom.js';
import type { Item } from './edits.js';
import { isInLane } from './people.js';
import type { Player } from './player.js';
import type { Review } from './review.js';
import { unpackSamples } from './unpack.js';

interface Sample {
  readonly frame: number;
  readonly points: Int16Array;
}

/** For each face, the samples around the time that was last shown. */
const unpacked = new Map<Face, { piece: number; samples: Sample[] }>();

function frameShownAt(time: number): number {
  // A browser rounds its clock, which can leave a picture's own time just before it.
  return Math.floor(time * PICTURE_RATE + 1e-3);
}

function samplesAround(face: Face, frame: number, count: number): Sample[] {
  const piece = Math.floor(frame / PIECE_FRAMES);
  if (unpacked.get(face)?.piece !== piece) {
    const samples = [piece - 1, piece, piece + 1].flatMap((index) =>
      unpackSamples(face.pieces[index], 1 + 2 * count).map((sample) => ({
        frame: index * PIECE_FRAMES + sample[0]!,
        points: sample.subarray(1),
      })),
    );
    unpacked.set(face, { piece, samples });
  }
  return unpacked.get(face)!.samples;
}

/** x and y of each point in pixels of the picture, on a line between the samples either side of a frame. */
function pointsAt(face: Face, frame: number, { count, stride }: PagePoints): number[] | undefined {
  const samples = samplesAround(face, frame, count);
  const next = samples.findIndex((sample) => sample.frame >= frame);
  const after = samples[next];
  const before = after?.frame === frame ? after : samples[next - 1];
  if (!after || !before || after.frame - before.frame > stride) return undefined;
  const share = (frame - before.frame) / (after.frame - before.frame || 1);
  return Array.from(before.points, (value, index) => face.unit * (value + share * (after.points[index]! - value)));
}

function drawFace(context: CanvasRenderingContext2D, points: readonly number[], text: string, colour?: string): void {
  const [xs, ys] = [points.filter((_, index) => index % 2 === 0), points.filter((_, index) => index % 2 === 1)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const radius = Math.min(2.5, Math.max(1.1, (right - left) / 40));
  context.fillStyle = '#6dffb8';
  context.beginPath();
  xs.forEach((x, index) => {
    context.moveTo(x, ys[index]!);
    context.arc(x, ys[index]!, radius, 0, 2 * Math.PI);
  });
  context.fill();
  const width = context.measureText(text).width + 14;
  const [x, y] = [(left + right - width) / 2, Math.min(Math.max(...ys) + 8, context.canvas.clientHeight - 22)];
  context.fillStyle = colour ?? '#12161dc0';
  context.beginPath();
  context.roundRect(x, y, width, 20, 10);
  context.fill();
  context.fillStyle = '#fff';
  context.fillText(text, x + 7, y + 10.5);
}

function drawFaces(review: Review, layout: PagePoints, time: number, current: readonly Item[]): void {
  const { clientWidth: width, clientHeight: height } = byId('screen');
  const context = clearedContext(byId<HTMLCanvasElement>('points'), width, height);
  const scale = Math.min(width / layout.width, height / layout.height);
  const margins = [(width - scale * layout.width) / 2, (height - scale * layout.height) / 2];
  for (const lane of review.lanes) {
    const face = lane.members.find(({ face }) =>
      face?.visible.some(({ start, end }) => start <= time && time < end),
    )?.face;
    const points = face && pointsAt(face, frameShownAt(time), layout);
    if (!points) continue;
    const label = current.find((item) => isInLane(item, lane))?.label;
    const onScreen = points.map((value, index) => margins[index % 2]! + scale * value);
    drawFace(context, onScreen, label ? `${lane.name}: ${label}` : lane.name, label && review.colourOf(label));
  }
}

/** Draws points, names and current events over the picture. Without a picture, the events take its place. */
export function setUpOverlay(review: Review, player: Player): void {
  const { points, media } = review.data;
  const toggle = byId<HTMLInputElement>('show-points');
  const draw = (): void => {
    const { time } = player;
    const current = review.items.filter(
      ({ start, end, status }) => start <= time && time < end && status !== 'rejected',
    );
    byId('points').hidden = !toggle.checked || player.video.videoWidth === 0;
    if (points && toggle.checked) drawFaces(review, points, time, current);
    if (media.hasPicture) return;
    const captions = current.map(({ label }) => tinted(element('span', {}, label), review.colourOf(label)));
    byId('caption').replaceChildren(...(captions.length > 0 ? captions : ['Sound only']));
  };
  const redraw = oncePerFrame(draw);
  byId('points-option').hidden = !points;
  toggle.onchange = redraw;
  let shown = -1;
  player.onTime(() => {
    const frame = frameShownAt(player.time);
    if (frame !== shown || player.video.paused) draw();
    shown = frame;
  });
  review.on(['items'], redraw);
  new ResizeObserver(redraw).observe(byId('screen'));
}
