/** Map.groupBy, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const distinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** A plain or a typed array of numbers, which is only read. */
export interface Numbers extends ArrayLike<number>, Iterable<number> {
  at(index: number): number | undefined;
  includes(value: number): boolean;
  some(test: (value: number, index: number) => boolean): boolean;
}
