import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { TestResult } from "@/lib/domain/run/run-record";

/** A status is stored as its place in this list, so only ever append to it. */
const STATUS_CODES = ["passed", "failed", "flaky"] as const;
const UNKNOWN_DURATION = 0xffff_ffff;
const WORTH_DEFLATING = 32;

export type PackedResult = Pick<TestResult, "status" | "seconds">;

function packNumbers<T>(items: readonly T[], numberOf: (item: T, index: number) => number): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(items.length * 4));
  items.forEach((item, index) => view.setUint32(index * 4, numberOf(item, index), true));
  return new Uint8Array(view.buffer);
}

const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** Ascending ids are mostly consecutive, so their differences deflate to almost nothing. */
export function packCaseIds(ascending: readonly number[]): Uint8Array<ArrayBuffer> {
  return new Uint8Array(deflateRawSync(packNumbers(ascending, (id, index) => id - (ascending[index - 1] ?? 0))));
}

export function unpackCaseIds(packed: Uint8Array): number[] {
  const view = viewOf(inflateRawSync(packed));
  const ids: number[] = [];
  for (let at = 0, id = 0; at < view.byteLength; at += 4) ids.push((id += view.getUint32(at, true)));
  return ids;
}

export function packResults(results: readonly PackedResult[]) {
  const toMilliseconds = ({ seconds }: PackedResult) =>
    seconds === null ? UNKNOWN_DURATION : Math.min(Math.round(seconds * 1000), UNKNOWN_DURATION);
  return {
    statuses: new Uint8Array(results.length).map((_, index) => STATUS_CODES.indexOf(results[index]!.status)),
    milliseconds: deflateQuickly(transpose(packNumbers(results, toMilliseconds), 4)),
  };
}

/** Starting zlib costs more than all else about a small run, and saves a few bytes of it at most. So a small one is
 * written as a single stored block (RFC 1951, 3.2.4), which inflates like any other. */
function deflateQuickly(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  if (bytes.length > WORTH_DEFLATING) return new Uint8Array(deflateRawSync(bytes, { level: 1 }));
  return Uint8Array.of(1, bytes.length, 0, ~bytes.length, ~0, ...bytes);
}

/** Reads bytes down the columns of rows of `width`. The high bytes of durations are mostly zero, and so come together. */
function transpose(bytes: Uint8Array, width: number): Uint8Array {
  const height = bytes.length / width;
  return new Uint8Array(bytes.length).map((_, index) => bytes[(index % height) * width + Math.floor(index / height)]!);
}

export const statusAt = (statuses: Uint8Array, index: number): TestResult["status"] => STATUS_CODES[statuses[index]!]!;

export function unpackSeconds(packed: Uint8Array): (number | null)[] {
  const columns = inflateRawSync(packed);
  const length = columns.length / 4;
  const view = viewOf(transpose(columns, length));
  return Array.from({ length }, (_, index) => {
    const value = view.getUint32(index * 4, true);
    return value === UNKNOWN_DURATION ? null : value / 1000;
  });
}
