import { groupBy } from '../../core/collections.js';
import { PICTURE_RATE, spanOf } from '../../core/frames.js';
import type { Picture } from '../../core/picture.js';
import { readPictures } from '../../media/pictures.js';
import type { FaceRegion } from '../../video/region.js';
import type { Participant } from '../../video/tracks.js';
import { faceGrid, warpPlane } from '../../video/warp.js';

const SIZE = 128;

/** The upright square around a face, as RGB. */
function cutOut(picture: Picture, { x, y, size }: FaceRegion): Uint8ClampedArray {
  // A little above the face's centre, for the hair.
  const grid = faceGrid({ top: -0.6, side: 1.1 }, SIZE);
  const [luma, u, v] = ([0, 1, 2] as const).map((plane) =>
    warpPlane(picture, plane, grid, { x: [size, 0, 0], y: [0, size, 0], origin: [x, y, 0] }),
  );
  const rgb = new Uint8ClampedArray(3 * SIZE * SIZE);
  luma!.forEach((level, pixel) => {
    const [grey, blue, red] = [1.164 * (level - 16), u![pixel]! - 128, v![pixel]! - 128];
    rgb.set([grey + 1.596 * red, grey - 0.392 * blue - 0.813 * red, grey + 2.017 * blue], 3 * pixel);
  });
  return rgb;
}

/** A JPEG of each participant, by id. They are decoded on demand, so that no face image stays in the cache. */
export async function thumbnails(
  file: string,
  participants: readonly Participant[],
  { signal }: { readonly signal?: AbortSignal | undefined } = {},
): Promise<Map<string, Buffer>> {
  const { default: sharp } = await import('sharp');
  const raw = { width: SIZE, height: SIZE, channels: 3 } as const;
  const images = new Map<string, Buffer>();
  for (const [frame, shown] of groupBy(participants, ({ bestView }) => bestView.frame)) {
    const span = spanOf({ from: frame, to: frame + 1 }, PICTURE_RATE);
    for await (const picture of readPictures(file, { span, signal })) {
      for (const { id, bestView } of shown)
        images.set(id, await sharp(cutOut(picture, bestView), { raw }).jpeg().toBuffer());
    }
  }
  return images;
}
