import type { z } from "zod";
import type { Page, Paging } from "@/lib/contracts/common";
import { Problem } from "@/lib/base/problem";
import { wholeNumber } from "@/lib/contracts/common";

export const toCursor = (position: unknown): string => Buffer.from(JSON.stringify(position)).toString("base64url");

export function fromCursor<Position>(cursor: string, schema: z.ZodType<Position>): Position {
  try {
    return schema.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch (cause) {
    throw new Problem("bad-input", "cursor is not one that this list gave out. Start again without it.", { cause });
  }
}

/** One page of a list that is already in memory. */
export function paged<Item>(items: readonly Item[], { limit, cursor }: Paging): Page<Item> {
  const start = cursor === undefined ? 0 : fromCursor(cursor, wholeNumber(0, Number.MAX_SAFE_INTEGER));
  return {
    items: items.slice(start, start + limit),
    nextCursor: start + limit < items.length ? toCursor(start + limit) : null,
  };
}

export const mapPage = <From, To>({ items, nextCursor }: Page<From>, convert: (item: From) => To): Page<To> => ({
  items: items.map(convert),
  nextCursor,
});
