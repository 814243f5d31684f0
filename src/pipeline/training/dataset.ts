// From the parts of a corpus to items for a recipe: its copies, its drawn garbage and the choice of faces.
import { Random } from '../../core/random.js';
import { type Recording, SPLITS, type Split } from '../../corpus/corpus.js';
import { drawsGarbage, segmentsOf, withDrawnGarbage } from '../../corpus/segments.js';
import type { Cache } from '../cache/cache.js';
import { levelsOf, type Needs } from '../features/prepare.js';
import type { Variant } from '../features/variants.js';
import type { Recipe } from '../recipes/schema.js';
import type { Workspace } from '../workspace.js';
import { copyTreatments, retimed } from './degraded-copies.js';
import { type FrameItem, frameItem, type Item, prepareAll, type SegmentItem, segmentItem } from './items.js';

export type Parts<Member> = Readonly<Record<Split, readonly Member[]>>;

export interface Items<Kind extends Item> extends Parts<Kind> {
  /** The degraded copies of train, and of dev where a recipe trains on dev too. */
  readonly copies: Readonly<Record<'train' | 'dev', readonly Kind[]>>;
}

export type Dataset =
  ({ readonly task: 'segments' } & Items<SegmentItem>) | ({ readonly task: 'frames' } & Items<FrameItem>);

export interface DatasetOptions {
  /** The corpus's path, for errors. */
  readonly manifest: string;
  readonly recipe: Recipe;
  readonly needs: Needs;
  readonly seed: number;
  /** Applied to every recording of every part. */
  readonly condition: Variant;
}

/** A recording's item, followed by those of its copies. */
type Versions = readonly [Item, ...Item[]];

async function versionsOf(
  workspace: Workspace,
  parts: Parts<Recording>,
  options: DatasetOptions,
): Promise<Parts<Versions>> {
  const { cache } = workspace;
  const { recipe, seed, condition } = options;
  const ofSegments = recipe.task === 'segments';
  const augmented = new Set([...parts.train, ...(ofSegments && recipe.segments.retrain ? parts.dev : [])]);
  const copies = (await copyTreatments(cache, recipe, parts.train, seed)).map((treatment) => [...condition, treatment]);
  const variantsOf = (recording: Recording): Variant[] => [condition, ...(augmented.has(recording) ? copies : [])];
  const all = SPLITS.flatMap((split) => parts[split]);
  const prepared = await prepareAll(workspace, all, { ...options, variantsOf });
  const levels = async (recording: Recording): Promise<Float32Array> => levelsOf(cache, prepared.get(recording)![0]!);
  const draws = ofSegments && drawsGarbage(parts.train.length > 0 ? parts.train : all, recipe.segments.garbage);
  const versions = async (split: Split): Promise<Versions[]> => {
    const given = parts[split];
    const labelled = draws ? await withDrawnGarbage(given, levels, new Random(seed, 'garbage', split)) : given;
    return labelled.map((recording, index) => {
      const [original, ...others] = prepared.get(given[index]!)!;
      return [
        { recording, prepared: original! },
        ...others.map((copy) => ({ recording: retimed(recording, copy), prepared: copy })),
      ];
    });
  };
  return { train: await versions('train'), dev: await versions('dev'), test: await versions('test') };
}

async function itemsOf<Kind extends Item>(
  parts: Parts<Versions>,
  make: (item: Item) => Promise<Kind>,
): Promise<Items<Kind>> {
  const all = async (items: readonly Item[]): Promise<Kind[]> => {
    const made: Kind[] = [];
    for (const item of items) made.push(await make(item));
    return made;
  };
  const originals = (split: Split): Promise<Kind[]> => all(parts[split].map(([original]) => original));
  const copies = (split: Split): Promise<Kind[]> => all(parts[split].flatMap((versions) => versions.slice(1)));
  return {
    train: await originals('train'),
    dev: await originals('dev'),
    test: await originals('test'),
    copies: { train: await copies('train'), dev: await copies('dev') },
  };
}

function withSegments(cache: Cache, item: Item, { segments }: Recipe): Promise<SegmentItem> {
  const rows = segmentsOf([item.recording], segments.shortest).segments.map(({ recording: _, ...row }) => row);
  return segmentItem(cache, item, rows);
}

export async function loadDataset(
  workspace: Workspace,
  parts: Parts<Recording>,
  options: DatasetOptions,
): Promise<Dataset> {
  const { cache } = workspace;
  const { recipe } = options;
  const versions = await versionsOf(workspace, parts, options);
  return recipe.task === 'segments'
    ? { task: recipe.task, ...(await itemsOf(versions, (item) => withSegments(cache, item, recipe))) }
    : { task: recipe.task, ...(await itemsOf(versions, (item) => frameItem(cache, item))) };
}
