import { relative, sep } from 'node:path';
import { groupBy } from '../../core/collections.js';
import { counted, listed } from '../../core/wording.js';
import { isRecordingFile } from '../../media/endings.js';
import { faultOf } from '../faults.js';
import { splitNamed } from '../rows.js';
import type { Draft } from './drafts.js';
import { soundAndPicture } from './files.js';
import type { Source } from './source.js';

/** Reads clips in a folder for each class, as `laughter/a.wav` or `train/laughter/a.wav`. A clip is one segment. */
export async function readFolders({ folder, index, examine, faults }: Source): Promise<Draft[]> {
  const forms = groupBy(index.files.filter(isRecordingFile), (file) => file.replace(/\.\w+$/, ''));
  const clips = [...forms.values()].map(soundAndPicture).map((media) => {
    const folders = relative(folder, media.file).split(sep).slice(0, -1);
    const label = folders.find((name) => name !== '..' && !splitNamed(name));
    return { media, label, split: folders.map(splitNamed).find(Boolean) };
  });
  const loose = clips.filter(({ label }) => !label).map(({ media }) => relative(folder, media.file));
  if (loose.length > 0) {
    const message = `left out, having neither annotations nor a class folder: ${counted(loose.length, 'file')} (${listed(loose)}).`;
    faults.push({ severity: 'warning', file: folder, message });
  }
  const sorted = clips.filter(({ label }) => label);
  const facts = await examine(sorted.map(({ media }) => media.file));
  return sorted.flatMap(({ media, label, split }) => {
    const known = facts.get(media.file)!;
    if (typeof known === 'string') {
      faults.push(faultOf(media.file, known));
      return [];
    }
    const annotations = [{ start: 0, end: known.duration ?? 0, label: label! }];
    return { stream: { ...media, speaker: '', split }, source: media.file, annotations };
  });
}
