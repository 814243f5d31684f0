import { parse, resolve } from 'node:path';
import { writeContent } from '../../core/atomic-files.js';
import { distinct } from '../../core/collections.js';
import { InputError } from '../../core/errors.js';
import type { Cache } from '../../pipeline/cache/cache.js';
import type { Detection } from '../../pipeline/detection/detection.js';
import { EVENT_HEADER, eventRows, eventsJson, summaryCsv, tiersOf } from './tables.js';

/** Where a detection's files go, and what they need beyond it. */
interface Destination {
  /** A path without an ending. */
  readonly stem: string;
  /** The folder in which the files will end up, for relative links. */
  readonly folder: string;
  readonly cache: Cache;
  /** The user's ELAN file, to a copy of which `eaf` adds its tiers. */
  readonly eaf?: string;
  readonly signal?: AbortSignal;
}

interface Format {
  /** Whether it is one file of text, which can be printed. */
  readonly isText: boolean;
  write(detection: Detection, destination: Destination): Promise<void>;
}

function text(ending: string, textOf: (detection: Detection, to: Destination) => string | Promise<string>): Format {
  return { isText: true, write: async (detection, to) => writeContent(to.stem + ending, await textOf(detection, to)) };
}

/** A copy of the user's file has an ending of its own, so that the two can lie in one folder. */
async function writeEaf(detection: Detection, { stem, folder, eaf }: Destination): Promise<void> {
  const { eafText, eafWithTiers } = await import('../../corpus/annotations/eaf-writer.js');
  const tiers = tiersOf(detection);
  const media = distinct([detection.media, ...detection.voices.map(({ source }) => source.file)]);
  if (eaf === undefined) return writeContent(`${stem}.eaf`, eafText(tiers, { media, folder }));
  const copy = `${stem}.merged.eaf`;
  if (resolve(eaf) === resolve(folder, parse(copy).base))
    throw new InputError(`${eaf}: would be replaced by its own copy. Choose another output folder.`);
  return writeContent(copy, eafWithTiers(eaf, tiers, { folder, media: detection.media }));
}

/** Each loads its writer when it is used, to keep the start of a plain `detect` short. */
export const EVENT_FORMATS = {
  csv: text('.csv', ({ input, events }) => EVENT_HEADER + eventRows(input, events)),
  json: text('.json', eventsJson),
  summary: text('.summary.csv', summaryCsv),
  textgrid: text('.TextGrid', async (detection) =>
    (await import('../../corpus/annotations/textgrid.js')).textGridText(tiersOf(detection), detection.duration),
  ),
  eaf: { isText: true, write: writeEaf },
  audacity: text('.txt', async (detection) =>
    (await import('../../corpus/annotations/audacity.js')).audacityText(tiersOf(detection)),
  ),
  vtt: text('.vtt', async (detection) =>
    (await import('../../corpus/annotations/subtitles.js')).webVttText(tiersOf(detection)),
  ),
  rttm: text('.rttm', async (detection) =>
    (await import('../../corpus/annotations/rttm.js')).rttmText(
      tiersOf(detection),
      parse(resolve(detection.input)).name,
    ),
  ),
  html: text('.html', async (detection, to) =>
    (await import('../review/page.js')).reviewPage(detection, {
      ...to,
      fingerprint: await to.cache.fingerprint(detection.media),
    }),
  ),
  clips: {
    isText: false,
    write: async (detection, { stem, signal }) =>
      (await import('./clips.js')).writeClips(detection, `${stem}.clips`, signal),
  },
  overlay: {
    isText: false,
    write: async (detection, { stem, signal }) =>
      (await import('./overlay.js')).writeOverlay(detection, `${stem}.overlay.mp4`, signal),
  },
} as const satisfies Record<string, Format>;

/** A kind of file that `detect` writes. */
export type EventFormat = keyof typeof EVENT_FORMATS;
