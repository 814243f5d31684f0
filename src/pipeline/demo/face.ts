import type { Colour } from '../../core/picture.js';
import type { Random } from '../../core/random.js';
import type { Canvas, Dab } from './canvas.js';

// A face is drawn in units of half its width, from the middle of its nose, with y pointing down.

/** What tells one drawn person from another. */
export interface Looks {
  readonly skin: Colour;
  readonly hair: Colour;
  readonly iris: Colour;
  readonly shirt: Colour;
  readonly hairLength: number;
  readonly eyeSpacing: number;
  readonly browThickness: number;
  readonly noseWidth: number;
  readonly mouthWidth: number;
  readonly chin: number;
}

/** Each value is 0 at rest and about 1 at its fullest; the turns are in radians. */
export interface Expression {
  readonly jaw: number;
  /** Lips drawn wide, or rounded when negative. */
  readonly spread: number;
  readonly smile: number;
  readonly brows: number;
  readonly eyesShut: number;
  readonly nod: number;
  readonly turn: number;
  readonly tilt: number;
}

/** The middle of a face and its width, in pixels. */
export interface Seat {
  readonly x: number;
  readonly y: number;
  readonly width: number;
}

const SIDES = [-1, 1];
const EYE_LINE = -0.22;
const MOUTH_LINE = 0.68;
const JAW_DROP = 0.22;
const BLACK: Colour = [18, 12, 12];
const WHITE: Colour = [236, 230, 224];

function mix(from: Colour, to: Colour, share: number): Colour {
  const channel = (index: 0 | 1 | 2): number => from[index] + (to[index] - from[index]) * share;
  return [channel(0), channel(1), channel(2)];
}

function shadow({ skin }: Looks, depth: number): Colour {
  return mix(skin, [48, 20, 16], depth);
}

export function randomLooks(random: Random): Looks {
  return {
    skin: mix([240, 200, 176], [134, 88, 62], random.uniform()),
    hair: mix([24, 20, 20], [122, 80, 44], random.uniform() ** 2),
    iris: mix([62, 38, 24], [70, 98, 116], random.uniform() ** 2),
    shirt: [random.uniform(30, 170), random.uniform(30, 170), random.uniform(50, 190)],
    hairLength: random.uniform() ** 2,
    eyeSpacing: random.uniform(0.41, 0.46),
    browThickness: random.uniform(0.04, 0.065),
    noseWidth: random.uniform(0.2, 0.26),
    mouthWidth: random.uniform(0.34, 0.41),
    chin: random.uniform(1.26, 1.38),
  };
}

/** Paints a head and shoulders, shaded well enough for the real detector and mesh to follow. */
export function drawFace(canvas: Canvas, looks: Looks, expression: Expression, seat: Seat): void {
  const upright = { x: seat.x, y: seat.y, scale: seat.width / 2, angle: 0 };
  // A turn of the head moves each part by as much as it stands out from the neck.
  const standingOut = (depth: number, dabs: readonly Dab[]): Dab[] =>
    dabs.map((dab) => ({ ...dab, x: dab.x + depth * expression.turn, y: dab.y + depth * expression.nod }));
  const head = [
    ...standingOut(0.3, skull(looks, expression)),
    ...standingOut(0.8, [...cheeks(looks, expression), ...SIDES.flatMap((side) => eye(looks, expression, side))]),
    ...standingOut(0.9, mouth(looks, expression)),
    ...standingOut(1.05, nose(looks)),
  ];
  canvas.paint(body(looks), upright);
  canvas.paint(head, { ...upright, angle: expression.tilt });
}

function body(looks: Looks): Dab[] {
  const { hair, hairLength, shirt } = looks;
  return [
    { x: 0, y: -0.6 + 0.8 * hairLength, rx: 1.08 + 0.2 * hairLength, ry: 0.9 + 0.8 * hairLength, colour: hair },
    { x: 0, y: 2.7, rx: 2.1, ry: 1.15, colour: shirt },
    { x: 0, y: 1.2, rx: 0.68, ry: 0.85, colour: shadow(looks, 0.42) },
  ];
}

function skull(looks: Looks, { jaw }: Expression): Dab[] {
  const { skin, hair } = looks;
  const chin = looks.chin + JAW_DROP * jaw;
  const oval = { x: 0, y: (chin - 1.35) / 2, rx: 1.02, ry: (chin + 1.35) / 2 };
  return [
    { x: 0, y: -0.72, rx: 1.12, ry: 0.98, colour: hair },
    ...SIDES.map((side) => ({ x: side * 1.02, y: 0.02, rx: 0.14, ry: 0.3, colour: shadow(looks, 0.25) })),
    { ...oval, colour: shadow(looks, 0.24) },
    { ...oval, colour: skin, blur: 0.6 },
    { x: -0.1, y: -0.72, rx: 0.65, ry: 0.32, colour: WHITE, opacity: 0.18, blur: 1 },
    { x: 0, y: -1.3, rx: 1, ry: 0.27, droop: 0.55, colour: hair, blur: 0.3 },
  ];
}

function cheeks(looks: Looks, { smile }: Expression): Dab[] {
  const fold = { rx: 0.12, ry: 0.09, colour: shadow(looks, 0.5), opacity: 0.2 + 0.45 * smile, blur: 1 };
  return SIDES.flatMap((side) => [
    { x: side * 0.52, y: 0.2 - 0.06 * smile, rx: 0.3, ry: 0.24, colour: [232, 150, 136], opacity: 0.25, blur: 1 },
    { ...fold, x: side * (0.37 + 0.05 * smile), y: 0.47, slant: side * 0.15 },
  ]);
}

function eye(looks: Looks, { eyesShut, brows }: Expression, side: number): Dab[] {
  const x = side * looks.eyeSpacing;
  const ry = 0.085 * (1 - 0.88 * eyesShut);
  const y = EYE_LINE + 0.03 * eyesShut;
  const brow = { x: x + side * 0.03, y: EYE_LINE - 0.28 - 0.1 * brows, rx: 0.3, ry: looks.browThickness };
  return [
    { x: x - side * 0.04, y: EYE_LINE - 0.04, rx: 0.36, ry: 0.25, colour: shadow(looks, 0.5), opacity: 0.6, blur: 1 },
    { ...brow, droop: 0.07, slant: side * 0.015, colour: mix(looks.hair, BLACK, 0.3), opacity: 0.9, blur: 0.7 },
    { x, y, rx: 0.21, ry, colour: mix(WHITE, looks.skin, 0.25) },
    { x, y, rx: 0.095, ry: 1.1 * ry, colour: looks.iris },
    { x, y, rx: 0.05, ry: 0.65 * ry, colour: BLACK },
    { x, y: y - 0.85 * ry, rx: 0.23, ry: 0.03, droop: ry, colour: BLACK },
  ];
}

function nose(looks: Looks): Dab[] {
  const { noseWidth } = looks;
  return [
    { x: 0, y: 0.34, rx: noseWidth + 0.07, ry: 0.15, colour: shadow(looks, 0.5), opacity: 0.75, blur: 0.8 },
    { x: 0.1, y: 0.08, rx: 0.12, ry: 0.32, colour: shadow(looks, 0.4), opacity: 0.5, blur: 1 },
    { x: 0, y: 0.27, rx: noseWidth, ry: 0.13, colour: looks.skin, blur: 0.8 },
    { x: -0.01, y: 0.08, rx: 0.09, ry: 0.32, colour: WHITE, opacity: 0.25, blur: 1 },
    ...SIDES.map((side) => ({ x: side * noseWidth * 0.52, y: 0.37, rx: 0.07, ry: 0.04, colour: shadow(looks, 0.9) })),
  ];
}

function mouth(looks: Looks, { jaw, spread, smile }: Expression): Dab[] {
  const gap = (JAW_DROP * jaw) / 2;
  const rx = looks.mouthWidth * (1 + 0.15 * spread + 0.27 * smile);
  const outline = { x: 0, y: MOUTH_LINE + gap, rx, droop: -0.12 * smile };
  const lips = mix(shadow(looks, 0.2), [172, 72, 76], 0.55);
  const teeth = { rx: 0.7 * rx, ry: 0.01 + 0.45 * gap, droop: -0.03 * smile };
  return [
    { x: 0, y: MOUTH_LINE + 2 * gap + 0.2, rx: 0.3, ry: 0.1, colour: shadow(looks, 0.5), opacity: 0.5, blur: 1 },
    { ...outline, y: outline.y + 0.012, ry: gap + 0.125, colour: lips, blur: 0.35 },
    { ...outline, rx: rx * (1.04 - 0.14 * jaw), ry: gap + 0.025, colour: [52, 18, 22] },
    { ...teeth, x: 0, y: MOUTH_LINE + 0.35 * gap, colour: WHITE, opacity: Math.min(1, 3 * jaw) },
  ];
}
