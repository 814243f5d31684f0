import { UsageError } from '../../core/errors.js';

/** Part `index` of `count`, counted from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count)
    throw new UsageError(`--shard takes i/n with i from 1 to n, such as 1/8, and not "${text}"`);
  return { index, count };
}

/** A shard's share of the items, dealt out in turn, so that a run of costly neighbours is spread. Without one, all. */
export function shareOf<Item>(items: readonly Item[], shard?: Shard): Item[] {
  return items.filter((_, position) => !shard || position % shard.count === shard.index - 1);
}
