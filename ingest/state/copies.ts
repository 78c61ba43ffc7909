import { randomUUID } from "node:crypto";
import { groupBy } from "@/lib/base/collections";
import { toIso } from "@/lib/base/time";
import type { Asset } from "./release";

const NAME = /^database-(\d{1,15})-(\d{8})T\d{6}Z-[0-9a-f]{8}\.gz$/;
const LATEST_KEPT = 3;
const DAYS_KEPT = 7;

/** A backup among a release's assets. */
export interface Copy extends Asset {
  /** One more than that of the copy which it was restored from. Clocks play no part in the order. */
  number: number;
  day: string;
  /** An upload that failed, or is still going on, leaves an asset that is not whole. */
  isWhole: boolean;
}

/** No two uploads share a name, since GitHub can replace an asset only by deleting it first. */
export const nameCopy = (number: number, now: number): string =>
  `database-${String(number).padStart(6, "0")}-${toIso(now).replace(/[-:]|\.\d+/g, "")}-${randomUUID().slice(0, 8)}.gz`;

/** Newest first. Assets with other names are someone else's. */
export function copiesAmong(assets: readonly Asset[]): Copy[] {
  return assets
    .flatMap((asset) => {
      const [, number, day] = NAME.exec(asset.name) ?? [];
      return day ? { ...asset, number: Number(number), day, isWhole: asset.state === "uploaded" } : [];
    })
    .sort((a, b) => b.number - a.number || b.id - a.id);
}

/** What may go now that copy `saved` is safe: all but the latest few, and the last of each recent day. */
export function spareCopies(copies: readonly Copy[], saved: number): Copy[] {
  const whole = copies.filter(({ isWhole }) => isWhole);
  const lastOfDays = [...groupBy(whole, ({ day }) => day).values()].map(([last]) => last);
  const kept = new Set([...whole.slice(0, LATEST_KEPT), ...lastOfDays.slice(0, DAYS_KEPT)]);
  return copies.filter((copy) => copy.number <= saved && !kept.has(copy));
}
