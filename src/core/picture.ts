/** One decoded picture, upright and with square pixels, as limited-range BT.601 YUV 4:2:0. */
export interface Picture {
  /** Its frame number at `PICTURE_RATE`. */
  readonly frame: number;
  readonly width: number;
  readonly height: number;
  /** The Y plane, then U and V at half the size (rounded up) each way. Valid until the next picture is asked for. */
  readonly planes: Uint8Array;
}
