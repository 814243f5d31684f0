/** Text on one line, with nothing that a terminal would obey: control and direction characters are spelt out. */
export function printable(text: string): string {
  return text
    .replace(/[\t\n\r\u2028\u2029]+/g, ' ')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
