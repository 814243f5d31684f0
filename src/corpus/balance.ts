import { distinct, groupBy, indices, sum } from '../core/collections.js';
import { IGNORE } from '../core/events.js';
import type { Random } from '../core/random.js';
import type { Row } from './corpus.js';

/** Something that every part should hold its share of: rows, a class, a language or a kind of gender pair. */
interface Quantity {
  /** The cost of missing the share, and of a part having none at all. */
  readonly weight: number;
  readonly absence: number;
  readonly held: Float64Array;
  total: number;
}

type Holdings = readonly (readonly [Quantity, number])[];

const COSTS = {
  rows: { weight: 4, absence: 1e6 },
  class: { weight: 1, absence: 10 },
  language: { weight: 1, absence: 10 },
  genders: { weight: 3, absence: 0 },
};

/**
 * Deals groups of rows to parts of the given shares and returns each group's part. No part stays empty; then every
 * class goes into every part, the largest part first; then sizes, classes, languages and gender pairs follow the shares.
 */
export function dealGroups(groups: readonly (readonly Row[])[], shares: readonly number[], random: Random): number[] {
  const { holdings, quantities } = measure(groups, shares.length);
  const cellCost = ({ weight, absence, held, total }: Quantity, part: number): number => {
    const share = shares[part]!;
    return (weight * (held[part]! / total - share) ** 2) / share + (held[part] === 0 ? absence * share : 0);
  };
  /** Adds a group to a part, or takes it out, and returns the change in cost. */
  const shift = (group: number, part: number, sign: 1 | -1): number => {
    let change = 0;
    for (const [quantity, amount] of holdings[group]!) {
      change -= cellCost(quantity, part);
      quantity.held[part]! += sign * amount;
      change += cellCost(quantity, part);
    }
    return change;
  };

  // A search among few groups ends in a poor local minimum easily, and is cheap to repeat.
  const attempts = indices(groups.length < 100 ? 8 : 1).map(() => {
    for (const quantity of quantities) quantity.held.fill(0);
    return search(groups.length, shares, shift, random);
  });
  return attempts.reduce((best, attempt) => (attempt.cost < best.cost - 1e-6 ? attempt : best)).parts;
}

/** Starts from a random deal, and keeps each random move or swap that lowers the cost. */
function search(
  count: number,
  shares: readonly number[],
  shift: (group: number, part: number, sign: 1 | -1) => number,
  random: Random,
): { parts: number[]; cost: number } {
  const limits = shares.map((_, part) => sum(shares.slice(0, part + 1)));
  const parts = random.shuffled(indices(count)).map((rank) => {
    if (rank < shares.length) return rank;
    return limits.findIndex((limit) => (rank - shares.length + 0.5) / (count - shares.length) < limit);
  });
  let cost = sum(parts.map((part, group) => shift(group, part, 1)));
  const move = (group: number, to: number): number => {
    const change = shift(group, parts[group]!, -1) + shift(group, to, 1);
    parts[group] = to;
    return change;
  };
  for (let trial = 0; trial < 1000 + 20 * count; trial++) {
    const [a, b] = [random.integer(count), random.integer(count)];
    const [partOfA, partOfB] = [parts[a]!, parts[b]!];
    if (partOfA === partOfB) continue;
    const change = move(a, partOfB) + (trial % 2 ? move(b, partOfA) : 0);
    if (change < -1e-9) cost += change;
    else {
      move(a, partOfA);
      move(b, partOfB);
    }
  }
  return { parts, cost };
}

function measure(groups: readonly (readonly Row[])[], parts: number): { holdings: Holdings[]; quantities: Quantity[] } {
  const quantities = new Map<string, Quantity>();
  const count = (kind: keyof typeof COSTS, names: readonly (string | undefined)[]): Holdings =>
    [...groupBy(names.filter(Boolean), (name) => `${kind} ${name}`)].map(([key, { length }]) => {
      const quantity = quantities.get(key) ?? { ...COSTS[kind], held: new Float64Array(parts), total: 0 };
      quantities.set(key, quantity);
      quantity.total += length;
      return [quantity, length];
    });
  const holdings = groups.map((rows) => {
    const conversations = [...groupBy(rows, (row) => row.conversation).values()];
    return [
      ...count('rows', Array(rows.length).fill('all')),
      ...count(
        'class',
        rows.map((row) => (row.label === IGNORE ? '' : row.label)),
      ),
      ...count(
        'language',
        conversations.map(([first]) => first!.language),
      ),
      ...count('genders', conversations.map(genderPair)),
    ];
  });
  return { holdings, quantities: [...quantities.values()] };
}

/** Female, male or mixed, in whatever words the corpus uses. */
function genderPair(conversation: readonly Row[]): string {
  return distinct(conversation.flatMap((row) => row.gender ?? []))
    .sort()
    .join('+');
}
