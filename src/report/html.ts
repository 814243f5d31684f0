/** Markup that is safe to put in a page as it stands. */
export class Html {
  constructor(readonly text: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template in which every value stays text, inside elements and quoted attributes, unless it is `Html`. */
export function html(markup: TemplateStringsArray, ...values: readonly Content[]): Html {
  return new Html(markup.map((part, index) => part + render(values[index])).join(''));
}

/** Markup that holds no unescaped text of the user's. */
export function trusted(markup: string): Html {
  return new Html(markup);
}

/** Data for a page's script, which reads it with `JSON.parse(element.textContent)`. */
export function jsonScript(id: string, value: unknown): Html {
  const json = JSON.stringify(value).replaceAll('<', '\\u003c');
  return html`<script type="application/json" id="${id}">${trusted(json)}</script>`;
}

/** A page may use what it holds and play local media, and can reach no other address. */
const POLICY = [
  "default-src 'none'",
  "style-src 'unsafe-inline'",
  "script-src 'unsafe-inline'",
  'img-src data: blob:',
  "media-src 'self' file: data: blob:",
].join('; ');

const BASE_STYLE = `
:root { --ink: #1c2430; --muted: #5d6878; --line: #dde2ea; --paper: #fff; --wash: #f4f6f9; --accent: #2457c5; }
* { box-sizing: border-box; }
body { margin: 0; color: var(--ink); background: var(--paper); font: 15px/1.5 system-ui, sans-serif; }
code, pre, kbd { font: 13px/1.5 ui-monospace, monospace; }
a { color: var(--accent); }
`;

export interface Page {
  readonly title: string;
  readonly body: Html;
  /** The product's own style sheet and script, never the user's text. */
  readonly style?: string;
  readonly script?: string;
}

/** A whole, self-contained document. */
export function page({ title, body, style = '', script }: Page): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title}</title>
<style>${trusted(BASE_STYLE + style)}</style>
</head>
<body>
${body}
${script && html`<script type="module">${trusted(script)}</script>`}
</body>
</html>
`.text;
}
