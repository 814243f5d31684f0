import type { AppearOptions } from '../../video/appear.js';
import type { Basis } from '../../video/basis.js';
import { type AppearPicture, appearPictures, type Outline, type ShapeMode, shapeModes } from '../../video/figures.js';
import type { ShapeOptions } from '../../video/shape.js';
import { type Content, type Html, html } from '../html.js';
import { percent } from '../tables/table.js';

/** The fitted face features, to be shown as pictures. */
export interface FaceBases {
  readonly shape?: { readonly basis: Basis; readonly options: ShapeOptions };
  readonly appear?: { readonly basis: Basis; readonly options: AppearOptions };
}

function componentFigure({ name, share }: ShapeMode | AppearPicture, picture: Html): Html {
  return html`<figure>${picture}<figcaption>${name}<small>${percent(share)}%</small></figcaption></figure>`;
}

/** Draws modes on one scale, in a square of 100 units. */
function modeFigures(modes: readonly ShapeMode[]): Html[] {
  const points = modes.flatMap(({ minus, plus }) => [...minus, ...plus].flat());
  const [x, y] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]!);
    return {
      middle: (Math.min(...values) + Math.max(...values)) / 2,
      extent: Math.max(...values) - Math.min(...values),
    };
  });
  const scale = 88 / (Math.max(x!.extent, y!.extent) || 1);
  const place = (point: Outline[number][number]): string =>
    [point[0] - x!.middle, point[1] - y!.middle].map((offset) => (50 + scale * offset).toFixed(1)).join(',');
  // Each line starts with a step to its own first point, so that a lone point shows as a dot.
  const path = (outline: Outline): string =>
    outline.map((line) => `M${[line[0]!, ...line].map(place).join('L')}`).join('');
  return modes.map((mode) => {
    const paths = (['mean', 'minus', 'plus'] as const).map(
      (side) => html`<path class="${side}" d="${path(mode[side])}"/>`,
    );
    return componentFigure(mode, html`<svg viewBox="0 0 100 100" role="img" aria-label="${mode.name}">${paths}</svg>`);
  });
}

async function appearFigure(picture: AppearPicture): Promise<Html> {
  const { default: sharp } = await import('sharp');
  const { grey, size, name } = picture;
  const png = await sharp(grey, { raw: { width: size, height: size, channels: 1 } })
    .toColourspace('b-w')
    .png()
    .toBuffer();
  return componentFigure(picture, html`<img alt="${name}" src="data:image/png;base64,${png.toString('base64')}">`);
}

export async function faceSections({ shape, appear }: FaceBases): Promise<Content> {
  const pictures = appear && (await Promise.all(appearPictures(appear.basis, appear.options).map(appearFigure)));
  const shading =
    appear?.options.values === 'intensities'
      ? 'Middle grey is no weight'
      : 'The lighter a pixel, the more its gradient’s direction counts';
  return [
    shape &&
      html`<section><h2>Shape modes</h2>
<p class="caption">The mean face in grey, moved three standard deviations each way (blue, orange), with each mode's share of the variance.</p>
<div class="modes">${modeFigures(shapeModes(shape.basis, shape.options))}</div></section>`,
    pictures &&
      html`<section><h2>Appear components</h2>
<p class="caption">Each component's weights on the warped face, with its share of the variance. ${shading}.</p>
<div class="components">${pictures}</div></section>`,
  ];
}
