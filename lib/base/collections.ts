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

/** Array.prototype.flat, which V8 takes tens of times as long over. */
export const joined = <Item>(lists: readonly (readonly Item[])[]): Item[] => ([] as Item[]).concat(...lists);

/** Map.prototype.getOrInsertComputed, which Node 20 lacks. */
export function getOrMake<Key, Value>(
  map: { has(key: Key): boolean; get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as Value;
  const made = make();
  map.set(key, made);
  return made;
}

export const distinct = <Item>(items: Iterable<Item>): Item[] => [...new Set(items)];

/** A plain or a typed array of numbers, which is only read. */
export interface Numbers extends ArrayLike<number>, Iterable<number> {
  at(index: number): number | undefined;
  includes(value: number): boolean;
  some(test: (value: number, index: number) => boolean): boolean;
}
