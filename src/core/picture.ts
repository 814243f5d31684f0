/** One decoded picture, upright and with square pixels, as limited-range BT.601 YUV 4:2:0. */
export interface Picture {
  /** Its frame number at `PICTURE_RATE`. */
  readonly frame: number;
  readonly width: number;
  readonly height: number;
  /** The Y plane, then U and V at half the size (rounded up) each way. Valid until the next picture is asked for. */
  readonly planes: Uint8Array;
}

export type PictureSize = Pick<Picture, 'width' | 'height'>;

/** Red, green and blue from 0 to 255. */
export type Colour = readonly [number, number, number];

/** A colour's levels in the three planes of a picture. */
export function toYuv([red, green, blue]: Colour): [number, number, number] {
  const luma = 0.299 * red + 0.587 * green + 0.114 * blue;
  return [
    16 + (219 / 255) * luma,
    128 + ((224 / 255) * (blue - luma)) / 1.772,
    128 + ((224 / 255) * (red - luma)) / 1.402,
  ];
}
