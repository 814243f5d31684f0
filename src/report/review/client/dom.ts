type Child = Node | string | false | undefined;

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

/** A new element. Strings among its children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: readonly Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/** Sets the colour that the style sheet gives an element of a class of events. */
export function tinted<Type extends HTMLElement>(target: Type, colour: string): Type {
  target.style.setProperty('--colour', colour);
  return target;
}

/** A blank canvas of a size in CSS pixels, sharp on any screen. */
export function clearedContext(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const context = canvas.getContext('2d')!;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = '12px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

/** A function that has `work` done before the next paint, once however often it is called. */
export function oncePerFrame(work: () => void): () => void {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      work();
    });
  };
}

/** Shows a line under the title until it is clicked or replaced. */
export function notify(text: string): void {
  const notice = byId('notice');
  Object.assign(notice, { textContent: text, hidden: text === '', title: 'Click to dismiss' });
  notice.onclick = () => notify('');
}

export function download(name: string, text: string): void {
  element('a', { href: URL.createObjectURL(new Blob([text])), download: name }).click();
}

/** Has each of some buttons open a file input, and passes on what is chosen there. */
export function onFileChosen(inputId: string, buttonIds: readonly string[], use: (file: File) => void): void {
  const input = byId<HTMLInputElement>(inputId);
  for (const id of buttonIds) byId(id).onclick = () => input.click();
  input.onchange = () => {
    if (input.files?.[0]) use(input.files[0]);
    input.value = '';
  };
}

/** Elements in a row. */
export function bar(...children: readonly HTMLElement[]): HTMLElement {
  return element('div', { className: 'bar' }, ...children);
}
