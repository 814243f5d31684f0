import { messageOf } from '../../../core/errors.js';
import { notify } from './dom.js';
import type { Review } from './review.js';
import { restoreEdits, savedText } from './saved.js';

/** Keeps the edits in the browser, under the recording's content, and in step with other tabs that show it. */
export function keepEdits(review: Review): void {
  const key = `vocalburst-review/${review.data.recording}`;
  let stored = review.edits;
  let writable = true;

  const read = (): void => {
    try {
      const text = localStorage.getItem(key);
      if (text === null) return;
      const { edits, carriedOver } = restoreEdits(review.data, text);
      stored = edits;
      review.reset(edits);
      if (carriedOver)
        notify('detect was run again since your last edits. They are all kept, and any new events are undecided.');
    } catch (error) {
      // What cannot be read is still someone's work, so it is not written over.
      writable = false;
      notify(`Earlier edits cannot be read (${messageOf(error)}). To keep new ones, use Export, then Save edits.`);
    }
  };
  const write = (): void => {
    if (!writable || review.edits === stored) return;
    try {
      localStorage.setItem(key, savedText(review));
      stored = review.edits;
    } catch {
      notify('This browser cannot keep your edits: its storage is full or turned off. Use Export, then Save edits.');
    }
  };

  read();
  review.on(['items', 'people', 'reviewed'], write);
  addEventListener('storage', (event) => event.key === key && read());
  addEventListener('beforeunload', (event) => review.edits !== stored && event.preventDefault());
}
