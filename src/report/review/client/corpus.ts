import { GARBAGE, IGNORE } from '../../../core/events.js';
import { byTime, type Interval } from '../../../core/interval.js';
import type { Row } from '../../../corpus/corpus.js';
import { csvText } from '../../../corpus/csv.js';
import { roundTime } from '../../../corpus/time.js';
import type { PageVoice } from '../data.js';
import { type Item, unreviewedTime } from './edits.js';
import { isInLane, type Lane, timeInView } from './people.js';
import type { Review } from './review.js';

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

/** What the review says of one sound. */
function labelsOf({ lanes, laneItems, items, edits, whole }: Review, voice: PageVoice): Label[] {
  const owns = (lane: Lane): boolean =>
    voice.person === undefined ? lane.voice === voice : lane.members.some(({ id }) => id === voice.person);
  const own = lanes.flatMap((lane, index) => (owns(lane) ? laneItems[index]!.map((item) => ({ item, lane })) : []));
  // An event of someone without a sound of their own may be in anyone's.
  const unplaced = items
    .filter((item) => item.status !== 'rejected' && !lanes.some((lane) => lane.voice && isInLane(item, lane)))
    .map((item): Item => ({ ...item, status: 'undecided' }));
  const speaker = voice.person === undefined ? '' : (lanes.find(owns)?.name ?? '');
  const masked = unreviewedTime(whole, edits.reviewed, [...own.map(({ item }) => item), ...unplaced]);
  const labels = [
    ...own.filter(({ item }) => item.status !== 'undecided').map(({ item, lane }) => labelOf(item, lane)),
    ...masked.map((span: Interval) => ({ ...span, label: IGNORE, speaker })),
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
  const rows = voices.flatMap((voice) => {
    const video = media.hasPicture && voice.file !== media.name ? path(media.name) : undefined;
    return labelsOf(review, voice).map((label) => ({
      ...label,
      file: path(voice.file),
      channel: voice.channel,
      video,
    }));
  });
  const columns = [...REQUIRED, ...OPTIONAL.filter((column) => rows.some((row) => row[column] !== undefined))];
  return csvText([columns, ...rows.map((row) => columns.map((column) => row[column]))]);
}
