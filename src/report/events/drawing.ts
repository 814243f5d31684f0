import sharp from 'sharp';
import { type Picture, toYuv } from '../../core/picture.js';
import { printable } from '../../core/wording.js';
import { html } from '../html.js';

/** Y, U and V. */
export type Ink = readonly [number, number, number];

/** How much of each pixel is covered, from 0 to 255. */
export interface Stencil {
  readonly width: number;
  readonly height: number;
  readonly cover: Uint8Array;
}

/** A colour written as #rrggbb, in limited-range BT.601. */
export function inkOf(colour: string): Ink {
  const [red = 0, green = 0, blue = 0] = Buffer.from(colour.slice(1), 'hex');
  return toYuv([red, green, blue]);
}

/** A rectangle whose ends are half circles, with smooth edges. A square one is a dot. */
export function pill(width: number, height: number): Stencil {
  const radius = height / 2;
  const cover = new Uint8Array(width * height).map((_, pixel) => {
    const across = Math.max(0, Math.abs((pixel % width) + 0.5 - width / 2) - (width / 2 - radius));
    const distance = Math.hypot(across, Math.floor(pixel / width) + 0.5 - radius);
    return 255 * Math.max(0, Math.min(1, radius + 0.5 - distance));
  });
  return { width, height, cover };
}

/** A line of text in the system's sans-serif font. The renderer reads markup, so the text is escaped. */
export async function lettering(text: string, pixels: number): Promise<Stencil> {
  const markup = html`${printable(text).trim() || '?'}`.text;
  const { data, info } = await sharp({ text: { text: markup, font: `sans ${pixels}`, dpi: 72 } })
    .extractChannel(0)
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, cover: data };
}

/** Paints through a stencil that is centred on a point. What lies outside the picture is left out. */
export function stamp(
  { width, height, planes }: Picture,
  stencil: Stencil,
  centre: { x: number; y: number },
  ink: Ink,
): void {
  const [left, top] = [Math.round(centre.x - stencil.width / 2), Math.round(centre.y - stencil.height / 2)];
  const chromaWidth = Math.ceil(width / 2);
  const chromaSize = chromaWidth * Math.ceil(height / 2);
  const blend = (index: number, level: number, share: number): void => {
    planes[index] = Math.round(planes[index]! + share * (level - planes[index]!));
  };
  for (let y = Math.max(0, top); y < Math.min(height, top + stencil.height); y++) {
    for (let x = Math.max(0, left); x < Math.min(width, left + stencil.width); x++) {
      const share = stencil.cover[(y - top) * stencil.width + x - left]! / 255;
      blend(y * width + x, ink[0], share);
      if ((x | y) & 1) continue;
      const chroma = width * height + (y / 2) * chromaWidth + x / 2;
      blend(chroma, ink[1], share);
      blend(chroma + chromaSize, ink[2], share);
    }
  }
}
