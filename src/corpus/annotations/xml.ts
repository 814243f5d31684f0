import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { errorAt } from '../faults.js';

/** The root element, with offsets into the text. The parser expands no entities of the file's own and fetches nothing. */
export function xmlRoot(text: string, file: string): XmlElement {
  try {
    return parseXml(text, { includeOffsets: true }).root!;
  } catch (error) {
    if (error instanceof RangeError) throw errorAt(file, undefined, 'its XML is nested too deeply.');
    if (!(error instanceof XmlError)) throw error;
    throw errorAt(file, error.line, `is not well-formed XML: ${error.message.split(/ \(line |\n/)[0]!.slice(0, 100)}.`);
  }
}

/** The child elements: those of one name, or all. */
export function childrenOf(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const elements = parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  return name === undefined ? elements : elements.filter((child) => child.name === name);
}

/** Text for content or an attribute. XML cannot hold most control characters at all, so they become U+FFFD. */
export function xmlEscaped(text: string): string {
  return text.replace(/[&<>"\t\n\r]/g, entityOf).replace(/[^ -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd');
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** The character reference that XML and WebVTT share. */
export function entityOf(character: string): string {
  return ENTITIES[character] ?? `&#${character.codePointAt(0)};`;
}
