import type { Draft } from '../import/drafts.js';
import { noteAbsentMedia, type Source, soleFile } from '../import/source.js';
import { tableDrafts } from '../import/table.js';

/** The documentation and the released table name the label columns differently. Only the full vocabulary has Agree. */
const HEADINGS = {
  file: ['podcast_filename'],
  start: ['event_start_inepisode'],
  end: ['event_end_inepisode'],
  label: ['label_full_vocab', 'fullvoc_label', 'label_consolidated_vocab', 'consolidated_label'],
  split: ['episode_split_subset'],
};

/** Reads the events of the whole episodes, in the published split. */
export async function readPodcastFillers(source: Source): Promise<Draft[]> {
  const path = soleFile(source, /[/\\]PodcastFillers\.csv$/i, 'PodcastFillers.csv');
  const { drafts, absent } = await tableDrafts(source, path, HEADINGS);
  noteAbsentMedia(
    source,
    absent.map(({ name }) => name),
  );
  return drafts;
}
