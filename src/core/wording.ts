// Users' text, lists and counts as messages show them.

/** Text on one line, with nothing that a terminal would obey: control and direction characters are spelt out. */
export function printable(text: string): string {
  return text
    .replace(/[\t\n\r\u2028\u2029]+/g, ' ')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A user's text for a message: on one line, and cut short. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], most = 5): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + rest;
}

/** "1 file" or "2 files". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
