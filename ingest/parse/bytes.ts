import { isUtf8 } from "node:buffer";
import { pipeline, type Duplex } from "node:stream";
import { createGunzip } from "node:zlib";
import { getEncoding } from "encoding-sniffer/sniffer";
import { KIB, mebibytes } from "@/lib/base/limits";
import { Problem, systemCodeOf } from "@/lib/base/problem";

export type Bytes = AsyncIterable<Uint8Array>;

/** Prow may compress a file that the job had compressed already. */
const MAX_GZIP_LAYERS = 3;
/** Readers check their buffers between chunks, so no chunk may be large. */
const MAX_CHUNK = 64 * KIB;
/** A file declares its encoding within these. */
const SNIFFED_BYTES = KIB;

export const tooLarge = (limit: number) => new Problem("over-limit", `is over the limit of ${mebibytes(limit)}`);

/** A file's text, whether or not it is gzipped. Throws a Problem, worded to follow the file's name, if the file is at
 * fault; any other error comes from the source. `onLoss` hears of bytes that should have been UTF-8 and are not. */
export async function* textOf(source: Bytes, limit: number, onLoss?: () => void): AsyncGenerator<string> {
  try {
    yield* decoded(unpacked(source, limit, MAX_GZIP_LAYERS), onLoss);
  } catch (cause) {
    if (!systemCodeOf(cause)?.startsWith("Z_")) throw cause;
    throw new Problem("broken-file", "is a damaged or incomplete gzip file", { cause });
  }
}

/** Gathers chunks until `isEnough`, and gives them back with a stream that still starts at the start. */
export async function peek<T>(source: AsyncIterable<T>, isEnough: (head: T[]) => boolean) {
  const iterator = source[Symbol.asyncIterator]();
  const head: T[] = [];
  for (let step = await iterator.next(); !step.done; step = await iterator.next()) {
    head.push(step.value);
    if (isEnough(head)) break;
  }
  async function* replay() {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, whole: replay(), abandon: () => iterator.return?.() };
}

/** UTF-8, which nearly every file is, needs neither a stream nor the tables of the other encodings. */
async function* decoded(source: Bytes, onLoss?: () => void): AsyncGenerator<string> {
  let size = 0;
  const { head, whole } = await peek(source, (chunks) => (size += chunks.at(-1)!.length) >= SNIFFED_BYTES);
  const encoding = getEncoding(Buffer.concat(head, Math.min(size, SNIFFED_BYTES)), { defaultEncoding: "UTF-8" });
  if (encoding !== "UTF-8") {
    const { DecodeStream } = await import("encoding-sniffer");
    return yield* through<string>(whole, new DecodeStream({ defaultEncoding: encoding }));
  }
  let isStart = true;
  for await (const piece of inWholeCharacters(whole)) {
    if (!isUtf8(piece)) onLoss?.();
    yield isStart ? piece.toString().replace(/^\ufeff/, "") : piece.toString();
    isStart = false;
  }
}

/** Cuts UTF-8 between characters, so that each piece can be checked alone. A streaming `TextDecoder` would check it
 * too, but takes five times as long. */
async function* inWholeCharacters(source: Bytes): AsyncGenerator<Buffer> {
  let rest = Buffer.alloc(0);
  for await (const chunk of source) {
    const bytes =
      rest.length > 0 ? Buffer.concat([rest, chunk]) : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    const end = bytes.subarray(-3);
    const lead = end.findLastIndex((byte) => byte >= 0xc0);
    const cut = lead < 0 ? bytes.length : bytes.length - end.length + lead;
    rest = Buffer.from(bytes.subarray(cut));
    if (cut > 0) yield bytes.subarray(0, cut);
  }
  if (rest.length > 0) yield rest;
}

/** Names and headers do not say whether an object is gzipped; only its first two bytes do. Each layer has the limit,
 * since a huge one may unpack to nothing. */
async function* unpacked(source: Bytes, limit: number, layers: number): Bytes {
  const { head, whole } = await peek(capped(source, limit), (chunks) => chunks.length > 1 || chunks[0]!.length > 1);
  const [first, second] = Buffer.concat(head, 2);
  if (first !== 0x1f || second !== 0x8b || layers === 0) return yield* whole;
  yield* unpacked(through(whole, createGunzip({ chunkSize: MAX_CHUNK })), limit, layers - 1);
}

export async function* capped(source: Bytes, limit: number): Bytes {
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    for (let start = 0; start < chunk.length; start += MAX_CHUNK) yield chunk.subarray(start, start + MAX_CHUNK);
  }
}

/** Errors reach the reader through the stream itself, so the callback has nothing to do. */
const through = <T>(source: Bytes, stream: Duplex): AsyncIterable<T> => pipeline(source, stream, () => {});
