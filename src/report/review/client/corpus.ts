import { argmax, groupBy } from '../../../core/collections.js';
import { GARBAGE, IGNORE } from '../../../core/events.js';
import { byTime } from '../../../core/interval.js';
import type { Row } from '../../../corpus/corpus.js';
import { csvText } from '../../../corpus/csv.js';
import { roundTime } from '../../../corpus/time.js';
import type { PageVoice } from '../data.js';
import { type Item, unreviewedTime } from './edits.js';
import { type Lane, timeInView } from './people.js';
import type { Review } from './review.js';
import { curvesOf } from './unpack.js';

type Label = Pick<Row, 'start' | 'end' | 'label' | 'speaker' | 'participant'>;

const REQUIRED = ['file', 'start', 'end', 'label', 'speaker'] as const;
const OPTIONAL = ['channel', 'video', 'participant'] as const;

/** The tracker's id of the face that made an event, where it is certain and the face is in view. */
function trackerId({ members }: Lane, item: Item): string | undefined {
  const shown = members.filter((person) => timeInView(person, item) > 0);
  const ids = shown.flatMap(({ face }) => face!.ids);
  return ids.length === 1 ? ids[0] : undefined;
}

function labelOf(item: Item, lane: Lane): Label {
  const label = item.status === 'rejected' ? GARBAGE : item.label;
  const speaker = lane.members.length > 0 ? lane.name : '';
  return { start: item.start, end: item.end, label, speaker, participant: trackerId(lane, item) };
}

/** The sound that holds an event of a lane. Someone who joined twice has two, and is silent in one. */
function voiceOf(item: Item, lane: Lane, voices: readonly PageVoice[]): PageVoice | undefined {
  const own = voices.filter(({ person }) => lane.members.some(({ id }) => id === person));
  if (own.length < 2) return lane.voice;
  return own[argmax(own.map((voice) => curvesOf(voice)[0]!.heights(item, 1)[0]!))];
}

/** What the review says of one sound. Several voices share it where a silent video was searched face by face. */
function labelsOf({ data, lanes, laneItems, edits, whole }: Review, voices: readonly PageVoice[]): Label[] {
  const placed = lanes.flatMap((lane, index) =>
    laneItems[index]!.map((item) => ({ item, lane, voice: voiceOf(item, lane, data.voices) })),
  );
  const own = placed.filter(({ voice }) => voice && voices.includes(voice));
  // An event of someone without a sound of their own may be in anyone's.
  const unplaced = placed
    .filter(({ item, voice }) => !voice && item.status !== 'rejected')
    .map(({ item }): Item => ({ ...item, status: 'undecided' }));
  const owner = lanes.find(({ members }) => voices.every(({ person }) => members.some(({ id }) => id === person)));
  const speaker = owner?.name ?? '';
  const masked = unreviewedTime(whole, edits.reviewed, [...own.map(({ item }) => item), ...unplaced]);
  const labels = [
    ...own.filter(({ item }) => item.status !== 'undecided').map(({ item, lane }) => labelOf(item, lane)),
    ...masked.map((span) => ({ ...span, label: IGNORE, speaker })),
  ]
    .map((label) => ({ ...label, start: roundTime(label.start), end: roundTime(label.end) }))
    .filter(({ start, end }) => end > start);
  // An empty label says that a recording was checked and holds nothing.
  return labels.length > 0 ? labels.sort(byTime) : [{ start: 0, end: roundTime(whole.end), label: '', speaker }];
}

/** The review as a corpus manifest. Its paths begin with `folder`, so that it can be saved anywhere. */
export function corpusText(review: Review, folder: string): string {
  const { voices, media } = review.data;
  const path = (file: string): string => `${folder.replace(/[/\\]$/, '')}/${file}`;
  const sounds = groupBy(voices, ({ file, channel }) => JSON.stringify([file, channel]));
  const rows = [...sounds.values()].flatMap((sound) => {
    const voice = sound[0]!;
    const video = media.hasPicture && voice.file !== media.name ? path(media.name) : undefined;
    return labelsOf(review, sound).map((label) => ({
      ...label,
      file: path(voice.file),
      channel: voice.channel,
      video,
    }));
  });
  const columns = [...REQUIRED, ...OPTIONAL.filter((column) => rows.some((row) => row[column] !== undefined))];
  return csvText([columns, ...rows.map((row) => columns.map((column) => row[column]))]);
}
