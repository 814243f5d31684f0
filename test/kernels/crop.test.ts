import { afterEach, describe, expect, it, vi } from 'vitest';
import { Cropper } from '../../src/kernels/crop.js';
import { Heap } from '../../src/kernels/heap.js';
import { enableFastKernels } from '../../src/kernels/variant.js';

enableFastKernels();
afterEach(() => vi.unstubAllEnvs());

const SIDE = 16;

/** A picture whose Y, U and V are functions of continuous position. */
function pictureOf(width, height, yuvAt) {
  const planes = [1, 2, 2].flatMap((scale, plane) => {
    const columns = Math.ceil(width / scale);
    return Array.from({ length: columns * Math.ceil(height / scale) }, (_, i) =>
      Math.round(yuvAt(((i % columns) + 0.5) * scale, (Math.floor(i / columns) + 0.5) * scale)[plane]),
    );
  });
  return { frame: 0, width, height, planes: Uint8Array.from(planes) };
}

function rgbOf([y, u, v]) {
  const [luma, blue, red] = [(y - 16) / 219, (u - 128) / 224, (v - 128) / 224];
  return [luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue];
}

function setUp(black = 0) {
  const heap = new Heap();
  const address = heap.allocate(12 * SIDE * SIDE);
  const input = { address, rowBytes: 12 * SIDE, width: SIDE, height: SIDE, channels: 3, pitch: 3 };
  const pixel = (column, row) => [...heap.floats(address + 12 * (row * SIDE + column), 3)];
  return { cropper: new Cropper(heap, input, black), pixel, all: () => [...heap.floats(address, 3 * SIDE * SIDE)] };
}

describe.each(['simd', 'fma'])('the %s crop', (variant) => {
  const ramps = (x, y) => [60 + 0.7 * x + 0.3 * y, 108 + 0.3 * y, 148 - 0.3 * x];

  it.each([
    { x: 40.3, y: 30.8, size: 9, angle: 0 },
    { x: 60, y: 50, size: 27, angle: 0.6 },
    { x: 64, y: 57, size: 50, angle: -2.5 },
    { x: 65, y: 59, size: 90, angle: 0.05 },
  ])('reads linear ramps where %o says, with no shift', (square) => {
    vi.stubEnv('VOCALBURST_KERNELS', variant);
    const { cropper, pixel } = setUp();
    cropper.crop(pictureOf(131, 117, ramps), square);
    const yuvAt = (column, row) => {
      const [across, down] = [column, row].map((position) => (position / SIDE - 0.5) * square.size);
      const [cos, sin] = [Math.cos(square.angle), Math.sin(square.angle)];
      return ramps(square.x + across * cos - down * sin, square.y + across * sin + down * cos);
    };
    const errors = [];
    for (let row = 0; row < SIDE; row++) {
      for (let column = 0; column < SIDE; column++) {
        // Each two by two pixels share their colour.
        const [luma] = yuvAt(column + 0.5, row + 0.5);
        const [, u, v] = yuvAt(column | 1, row | 1);
        errors.push(...rgbOf([luma, u, v]).map((value, channel) => 255 * (pixel(column, row)[channel] - value)));
      }
    }
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(3); // Grey levels: each plane is rounded to eight bits.
    expect(Math.abs(errors.reduce((a, b) => a + b) / errors.length)).toBeLessThan(0.5);
  });
});

describe('the crop', () => {
  it('copies pixels exactly at scale one', () => {
    const { cropper, pixel } = setUp();
    const dot = pictureOf(40, 40, (x, y) => [x === 13.5 && y === 25.5 ? 235 : 16, 128, 128]);
    cropper.crop(dot, { x: 18, y: 28, size: SIDE, angle: 0 });
    expect([pixel(3, 5)[0], pixel(2, 5)[0], pixel(3, 4)[0]].map((value) => value.toFixed(4))).toEqual([
      '1.0000',
      '0.0000',
      '0.0000',
    ]);
  });

  it('averages fine stripes when it shrinks them', () => {
    const { cropper, all } = setUp();
    const stripes = pictureOf(200, 200, (x) => [Math.floor(x) % 2 ? 235 : 16, 128, 128]);
    cropper.crop(stripes, { x: 100, y: 100, size: 5 * SIDE, angle: 0 });
    for (const value of all()) expect(value).toBeCloseTo(0.5, 2);
  });

  it.each([
    [1, 1, { x: 0, y: 0, size: 500, angle: 1 }],
    [33, 3, { x: 16, y: 1, size: 4000, angle: 0 }],
    [50, 41, { x: -900, y: 1e6, size: 20, angle: 0.3 }],
    [50, 41, { x: 49, y: 40, size: 70, angle: 0.3 }],
  ])('repeats the edge of a picture of %i x %i under %o', (width, height, square) => {
    const { cropper, all } = setUp();
    cropper.crop(
      pictureOf(300, 300, () => [16, 0, 0]),
      { x: 150, y: 150, size: 300, angle: 0 },
    );
    cropper.crop(
      pictureOf(width, height, () => [162, 128, 128]),
      square,
    );
    for (const value of all()) expect(value).toBeCloseTo(2 / 3, 4);
  });

  it('clips to its range and letterboxes with its black', () => {
    const { cropper, pixel } = setUp(-1);
    cropper.crop(
      pictureOf(32, 16, () => [255, 128, 128]),
      { x: 16, y: 8, size: 32, angle: 0 },
    );
    cropper.letterbox(SIDE, SIDE / 2);
    expect([3, 4, 11, 12].map((row) => pixel(0, row)[1])).toEqual([-1, 1, 1, -1]);
  });
});
