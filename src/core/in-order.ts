/**
 * Maps items on `lanes` lanes and yields the results in the items' order. No item starts more than `ahead` places
 * before it is wanted, which bounds memory while a slow item lets those behind it go on. When the consumer stops, so
 * does the starting of items.
 */
export async function* mapInOrder<Item, Result>(
  items: readonly Item[],
  { lanes, ahead }: { readonly lanes: number; readonly ahead: number },
  map: (item: Item, index: number) => Promise<Result>,
): AsyncGenerator<Result> {
  const results: Promise<Result>[] = [];
  let [next, running, stopped] = [0, 0, false];
  const fill = (): void => {
    for (; !stopped && next < items.length && running < lanes && results.length < ahead; next++) {
      running++;
      const result = map(items[next]!, next);
      results.push(result);
      result
        .catch(() => {
          stopped = true;
        })
        .then(() => {
          running--;
          fill();
        });
    }
  };
  try {
    for (fill(); results.length > 0; fill()) {
      yield await results[0]!;
      results.shift();
    }
  } finally {
    stopped = true;
  }
}

/** Starts each item of a stream as it comes, with at most `ahead` results waiting, and yields the results in order. */
export async function* mapAhead<Item, Result>(
  items: AsyncIterable<Item>,
  ahead: number,
  start: (item: Item) => Result | Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  for await (const item of items) {
    running.push(Promise.resolve(start(item)));
    // A failure is thrown when its turn comes, and not at all if the reader has stopped by then.
    running.at(-1)!.catch(() => {});
    if (running.length > ahead) yield await running.shift()!;
  }
  for (const result of running) yield await result;
}
