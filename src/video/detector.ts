import { sum } from '../core/collections.js';
import type { Picture } from '../core/picture.js';
import { Cropper } from '../kernels/crop.js';
import { Graph } from '../kernels/graph/graph.js';
import { bundledFaceModel } from './face-models.js';
import { type FaceRegion, REGION_SCALE, type Rectangle } from './region.js';

export interface Detection {
  /** Ready for the mesh. */
  readonly region: FaceRegion;
  /** From 0.5 to 1. */
  readonly score: number;
}

/** One anchor's guess, in the network's pixels: the face's box by its centre, and the line from eye to eye. */
interface Guess {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
  readonly eyesX: number;
  readonly eyesY: number;
  readonly score: number;
}

/** Pixels between anchors, which lie on one square grid. */
const ANCHOR_STRIDE = 4;
/** An anchor gives a box, then six points of which the first two are the eyes. */
const ANCHOR_VALUES = 16;
/** Boxes with a larger intersection over union are one face. */
const SAME_FACE = 0.3;

/** MediaPipe's full-range BlazeFace detector. */
export class FaceDetector {
  private readonly graph = new Graph(bundledFaceModel('detector'));
  private readonly cropper = new Cropper(this.graph.heap, this.graph.input, -1);

  /** The faces `within` a part of the picture, best first. That part is scaled to 192 pixels, so tiny faces are lost. */
  detect(
    picture: Picture,
    within: Rectangle = { x: 0, y: 0, width: picture.width, height: picture.height },
  ): Detection[] {
    const side = this.graph.input.width;
    const size = Math.max(within.width, within.height);
    const scale = size / side;
    const x = within.x + within.width / 2;
    const y = within.y + within.height / 2;
    this.cropper.crop(picture, { x, y, size, angle: 0 });
    this.cropper.letterbox(within.width / scale, within.height / scale);
    this.graph.run();
    return mergeOverlaps(this.guesses()).map((face) => ({
      region: {
        x: x + (face.x - side / 2) * scale,
        y: y + (face.y - side / 2) * scale,
        size: REGION_SCALE * Math.max(face.width, face.height) * scale,
        angle: Math.atan2(face.eyesY, face.eyesX),
      },
      score: face.score,
    }));
  }

  private guesses(): Guess[] {
    const boxes = this.graph.output(0);
    const logits = this.graph.output(1);
    const columns = this.graph.input.width / ANCHOR_STRIDE;
    const guesses: Guess[] = [];
    for (let anchor = 0; anchor < logits.length; anchor++) {
      if (logits[anchor]! < 0) continue;
      const [x, y, width, height, leftX, leftY, rightX, rightY] = boxes.subarray(anchor * ANCHOR_VALUES);
      guesses.push({
        x: x! + ((anchor % columns) + 0.5) * ANCHOR_STRIDE,
        y: y! + (Math.floor(anchor / columns) + 0.5) * ANCHOR_STRIDE,
        width: width!,
        height: height!,
        eyesX: rightX! - leftX!,
        eyesY: rightY! - leftY!,
        score: 1 / (1 + Math.exp(-logits[anchor]!)),
      });
    }
    return guesses.filter((guess) => guess.width > 0 && guess.height > 0);
  }
}

/** Replaces the best guess and those that overlap it by their mean, weighted by score; then the next best, and so on. */
function mergeOverlaps(guesses: readonly Guess[]): Guess[] {
  const groups: Guess[][] = [];
  for (const guess of guesses.toSorted((a, b) => b.score - a.score)) {
    const group = groups.find(([best]) => intersectionOverUnion(best!, guess) > SAME_FACE);
    if (group) group.push(guess);
    else groups.push([guess]);
  }
  return groups.map((group) => {
    const mean = (key: keyof Guess): number =>
      sum(group.map((guess) => guess[key] * guess.score)) / sum(group.map((guess) => guess.score));
    const box = { x: mean('x'), y: mean('y'), width: mean('width'), height: mean('height') };
    return { ...box, eyesX: mean('eyesX'), eyesY: mean('eyesY'), score: group[0]!.score };
  });
}

function intersectionOverUnion(a: Guess, b: Guess): number {
  const shared = (distance: number, first: number, second: number): number =>
    Math.max(0, Math.min(first, second, (first + second) / 2 - Math.abs(distance)));
  const intersection = shared(a.x - b.x, a.width, b.width) * shared(a.y - b.y, a.height, b.height);
  return intersection / (a.width * a.height + b.width * b.height - intersection);
}
