import { messageOf } from '../../../core/errors.js';
import { IGNORE } from '../../../core/events.js';
import { shellWord } from '../../../core/shell.js';
import { textGridText } from '../../../corpus/annotations/textgrid.js';
import { corpusText } from './corpus.js';
import { byId, download, notify, onFileChosen } from './dom.js';
import { NO_EDITS } from './edits.js';
import { progressText } from './panel.js';
import type { Player } from './player.js';
import type { Review } from './review.js';
import { restoreEdits, savedText } from './saved.js';
import { stemOf } from './words.js';

/** A tier of accepted events for each lane, and one of the time that is not reviewed. */
function textGridOf({ lanes, laneItems, unreviewed, whole }: Review): string {
  const tiers = lanes.map(({ name }, index) => ({
    name,
    annotations: laneItems[index]!.filter(({ status }) => status === 'accepted'),
  }));
  const annotations = unreviewed.map((span) => ({ ...span, label: IGNORE }));
  return textGridText([...tiers, { name: 'Not reviewed', annotations }], whole.end);
}

export function setUpExport(review: Review, player: Player): void {
  const dialog = byId<HTMLDialogElement>('export-dialog');
  const folder = byId<HTMLInputElement>('folder');
  const stem = `${stemOf(review.data.media.name)}.reviewed`;
  const corpus = shellWord(`./${stem}.csv`);
  byId('train').textContent = `vocalburst train ${corpus} --init bundled --out adapted.safetensors`;
  byId('export').onclick = () => {
    player.pause();
    // The default follows the recording until a folder is typed.
    folder.defaultValue = player.source.folder;
    byId('export-summary').textContent = `${progressText(review)}.`;
    dialog.showModal();
  };
  byId('save-corpus').onclick = () => download(`${stem}.csv`, corpusText(review, folder.value));
  byId('save-textgrid').onclick = () => download(`${stem}.TextGrid`, textGridOf(review));
  byId('save-edits').onclick = () => download(`${stem}.json`, savedText(review));
  byId('forget').onclick = () => {
    dialog.close();
    review.edit(NO_EDITS);
    notify('All edits of this recording are gone. Undo brings them back until the page is closed.');
  };
  onFileChosen('edits-file', ['load-edits'], async (file) => {
    dialog.close();
    try {
      review.edit(restoreEdits(review.data, await file.text()).edits);
      notify(`Loaded the edits in ${file.name}. Undo brings back those that were here.`);
    } catch (error) {
      const cause = error instanceof SyntaxError ? 'it is not a file of saved edits' : messageOf(error);
      notify(`${file.name} was not loaded: ${cause}.`);
    }
  });
}
