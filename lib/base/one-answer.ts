import { AsyncLocalStorage } from "node:async_hooks";

// On the global object, because the server's bundles each hold their own copy of this module.
const shared = globalThis as { flakeproofReading?: AsyncLocalStorage<Map<unknown, Map<unknown, Promise<unknown>>>> };
const reading = (shared.flakeproofReading ??= new AsyncLocalStorage());

/** Makes one answer, and changes nothing that it is made from. Its parts then see the same jobs and histories, and ask for them only once. */
export async function asOneAnswer<Answer>(make: () => Answer | Promise<Answer>): Promise<Answer> {
  const found = new Map<unknown, Map<unknown, Promise<unknown>>>();
  try {
    return await reading.run(found, make);
  } finally {
    // Any promise, timer or connection that was made meanwhile keeps the map alive, and some outlast the answer by far.
    found.clear();
  }
}

/** Within `asOneAnswer`, calls `find` once for each key. An answer has one config and one time, so neither is
 * part of a key. The result is shared, so must not be changed. */
export function oncePerAnswer<Args extends unknown[], Result>(
  find: (...args: Args) => Promise<Result>,
  keyOf: (...args: Args) => unknown = () => null,
): (...args: Args) => Promise<Result> {
  return (...args) => {
    const all = reading.getStore();
    if (!all) return find(...args);
    if (!all.has(find)) all.set(find, new Map());
    const [found, key] = [all.get(find)!, keyOf(...args)];
    if (!found.has(key)) found.set(key, find(...args));
    return found.get(key) as Promise<Result>;
  };
}
