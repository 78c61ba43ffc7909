import { setImmediate as letOthersRun } from "node:timers/promises";

/** In milliseconds. A reader's request may wait this long for each of its queries. */
const LONGEST_TURN = 10;

/** Maps items one after another, and lets the thread's other work run in between. Awaiting a promise does not. */
export async function mapWithPauses<Item, Result>(
  items: Iterable<Item>,
  map: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let start = performance.now();
  for (const item of items) {
    results.push(await map(item));
    if (performance.now() - start > LONGEST_TURN) start = await letOthersRun().then(() => performance.now());
  }
  return results;
}
