/** The part of a ranked list that is wanted. */
export interface Slice {
  offset: number;
  limit: number;
}

export interface Sliced<Item> {
  items: Item[];
  hasMore: boolean;
}
