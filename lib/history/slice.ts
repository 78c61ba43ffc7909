/** The part of a ranked list that is wanted. */
export interface Slice {
  offset: number;
  limit: number;
}

export interface Sliced<Item> {
  items: Item[];
  hasMore: boolean;
}

/** A slice of those items that are wanted. No more are tried than it takes. */
export function sliceOfWanted<Item>(
  items: Iterable<Item>,
  { offset, limit }: Slice,
  isWanted: (item: Item) => boolean,
): Sliced<Item> {
  const wanted: Item[] = [];
  for (const item of items) if (isWanted(item) && wanted.push(item) > offset + limit) break;
  return { items: wanted.slice(offset, offset + limit), hasMore: wanted.length > offset + limit };
}
