import { basename, dirname, extname, join, resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { distinct, groupBy } from '../../core/collections.js';
import { endingOf, isRecordingFile, isVideoFile, RECORDING_ENDINGS } from '../../media/endings.js';

export function stemOf(path: string): string {
  return basename(path, extname(path));
}

/** The sound, from a sound file if there is one, and the picture where that is in another file. */
export function soundAndPicture(files: readonly string[]): { file: string; video?: string } {
  const file = files.find((path) => !isVideoFile(path)) ?? files[0]!;
  return { file, video: isVideoFile(file) ? undefined : files.find(isVideoFile) };
}

/** The files under some folders, listed once, so that pairing thousands costs no further look at the disk. */
export class FileIndex {
  /** Absolute and sorted. Hidden files, such as the "._" twins that macOS leaves, are not among them. */
  readonly files: readonly string[];
  private readonly mediaByName: Map<string, string[]>;
  private readonly mediaByPlace: Map<string, string[]>;

  constructor(folders: readonly string[], without?: string) {
    const found = folders.flatMap((cwd) => globSync('**/*', { cwd, absolute: true }));
    this.files = distinct(found.map((path) => resolve(path)))
      .filter((path) => path !== without)
      .sort();
    const rank = (path: string): number => RECORDING_ENDINGS.indexOf(endingOf(path));
    const media = this.files.filter(isRecordingFile).sort((a, b) => rank(a) - rank(b));
    this.mediaByName = groupBy(media, (path) => nameKey(stemOf(path)));
    this.mediaByPlace = groupBy(media, (path) => join(dirname(path), nameKey(stemOf(path))));
  }

  /** The media of one name without its ending, the preferred forms first. */
  mediaNamed(name: string): string[] {
    return this.mediaByName.get(nameKey(name)) ?? [];
  }

  /**
   * The media of one name that belong with the file `near`: those whose folders are most like its own, as in
   * `audio/s1/a.wav` for `labels/s1/a.eaf`. Undefined where two of one kind are equally likely.
   */
  mediaNear(name: string, near: string): string[] | undefined {
    const beside = this.mediaByPlace.get(join(dirname(near), nameKey(name)));
    if (beside) return beside;
    const folders = near.split(sep).slice(0, -1);
    const scored = this.mediaNamed(name).map((path) => {
      const own = path.split(sep).slice(0, -1);
      const shared = own.filter((folder) => folders.includes(folder)).length;
      return { path, likeness: 2 * shared - Math.max(own.length, folders.length) };
    });
    const best = scored.reduce((most, { likeness }) => Math.max(most, likeness), -Infinity);
    const paths = scored.filter(({ likeness }) => likeness === best).map(({ path }) => path);
    return distinct(paths.map(endingOf)).length === paths.length ? paths : undefined;
  }
}

function nameKey(name: string): string {
  return name.normalize().toLowerCase();
}
