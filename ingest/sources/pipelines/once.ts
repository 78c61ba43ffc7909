/** Asks once for each key, however many wait for the answer. A failure is not kept. */
export function oncePer<Key, T>(ask: (key: Key) => Promise<T>): (key: Key) => Promise<T> {
  const answers = new Map<Key, Promise<T>>();
  return (key) => {
    if (!answers.has(key))
      answers.set(
        key,
        ask(key).catch((error: unknown) => (answers.delete(key), Promise.reject(error))),
      );
    return answers.get(key)!;
  };
}

export const once = <T>(ask: () => Promise<T>): (() => Promise<T>) => oncePer<void, T>(ask);
