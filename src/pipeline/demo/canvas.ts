import { type Colour, type Picture, toYuv } from '../../core/picture.js';

/** An ellipse with a soft edge: the only brush. Lengths are in the canvas's current units. */
export interface Dab {
  readonly x: number;
  readonly y: number;
  /** Half its width and half its height. */
  readonly rx: number;
  readonly ry: number;
  readonly colour: Colour;
  readonly opacity?: number;
  /** How much of it fades out, from 0 (a sharp edge) to 1 (all of it). */
  readonly blur?: number;
  /** How far its two ends hang below its middle. */
  readonly droop?: number;
  /** How far its right end lies below its middle, and its left end above. */
  readonly slant?: number;
}

/** The origin of the drawing's units in pixels, the pixels in a unit, and a clockwise turn in radians. */
export interface Placement {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
  readonly angle: number;
}

/** Paints straight onto the planes of a picture, which is several times quicker than rendering SVG. */
export class Canvas {
  readonly picture: Picture;
  private readonly planes: readonly Uint8Array[];

  /** `width` and `height` are even. */
  constructor(width: number, height: number, background: Colour, frame = 0) {
    const area = width * height;
    const planes = new Uint8Array(1.5 * area);
    this.picture = { frame, width, height, planes };
    this.planes = [planes.subarray(0, area), planes.subarray(area, 1.25 * area), planes.subarray(1.25 * area)];
    for (const [index, level] of toYuv(background).entries()) this.planes[index]!.fill(Math.round(level));
  }

  paint(dabs: readonly Dab[], at: Placement): void {
    const halved = { x: at.x / 2, y: at.y / 2, scale: at.scale / 2, angle: at.angle };
    for (const dab of dabs) {
      const [y, u, v] = toYuv(dab.colour);
      paintPlane(this.planes[0]!, this.picture.width, dab, at, y);
      paintPlane(this.planes[1]!, this.picture.width / 2, dab, halved, u);
      paintPlane(this.planes[2]!, this.picture.width / 2, dab, halved, v);
    }
  }
}

function paintPlane(plane: Uint8Array, width: number, dab: Dab, at: Placement, level: number): void {
  const { rx, ry, opacity = 1, blur = 0, droop = 0, slant = 0 } = dab;
  const cos = Math.cos(at.angle);
  const sin = Math.sin(at.angle);
  const centreX = at.x + at.scale * (cos * dab.x - sin * dab.y);
  const centreY = at.y + at.scale * (sin * dab.x + cos * dab.y);
  const reach = ry + Math.abs(droop) + Math.abs(slant);
  const reachX = at.scale * (Math.abs(cos) * rx + Math.abs(sin) * reach);
  const reachY = at.scale * (Math.abs(sin) * rx + Math.abs(cos) * reach);
  const left = Math.max(0, Math.floor(centreX - reachX));
  const right = Math.min(width, Math.ceil(centreX + reachX));
  const bottom = Math.min(plane.length / width, Math.ceil(centreY + reachY));
  const perWidth = 1 / (rx * at.scale);
  const perHeight = 1 / (ry * at.scale);
  const bend = droop / ry;
  const shear = slant / ry;
  // Even a sharp edge fades over about a pixel, so that it moves smoothly.
  const sharpness = 1 / Math.min(1, Math.max(blur, 2.5 * Math.max(perWidth, perHeight)));
  for (let row = Math.max(0, Math.floor(centreY - reachY)); row < bottom; row++) {
    const dy = row + 0.5 - centreY;
    for (let column = left; column < right; column++) {
      const dx = column + 0.5 - centreX;
      const across = (cos * dx + sin * dy) * perWidth;
      const down = (cos * dy - sin * dx) * perHeight - across * (bend * across + shear);
      const depth = (1 - across * across - down * down) * sharpness;
      if (depth <= 0) continue;
      const cover = depth >= 1 ? opacity : opacity * depth * depth * (3 - 2 * depth);
      const index = row * width + column;
      plane[index]! += (level - plane[index]!) * cover + 0.5;
    }
  }
}
