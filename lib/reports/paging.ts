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

/** The part of a ranked list that a page holds. */
export const sliceOf = ({ limit, cursor }: Paging) => ({
  offset: cursor === undefined ? 0 : fromCursor(cursor, wholeNumber(0, Number.MAX_SAFE_INTEGER)),
  limit,
});

export const cursorAfter = (paging: Paging, hasMore: boolean): string | null =>
  hasMore ? toCursor(sliceOf(paging).offset + paging.limit) : null;

/** One page of a list that is already in memory. */
export function paged<Item>(items: readonly Item[], paging: Paging): Page<Item> {
  const { offset, limit } = sliceOf(paging);
  return { items: items.slice(offset, offset + limit), nextCursor: cursorAfter(paging, offset + limit < items.length) };
}

export const mapPage = <From, To>({ items, nextCursor }: Page<From>, convert: (item: From) => To): Page<To> => ({
  items: items.map(convert),
  nextCursor,
});
