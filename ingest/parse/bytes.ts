import { pipeline, type Duplex } from "node:stream";
import { createGunzip } from "node:zlib";
import { DecodeStream } from "encoding-sniffer";
import { KIB, mebibytes } from "@/lib/domain/limits";
import { Problem, systemCodeOf } from "@/lib/domain/problem";

export type Bytes = AsyncIterable<Uint8Array>;

/** Prow may compress a file that the job had compressed already. */
const MAX_GZIP_LAYERS = 3;

export const tooLarge = (limit: number) => new Problem("over-limit", `is over the limit of ${mebibytes(limit)}`);

/** A file's text, whether or not it is gzipped. Throws a Problem, worded to follow the file's name, if the file is at
 * fault; any other error comes from the source. */
export async function* textOf(source: Bytes, limit: number): AsyncGenerator<string> {
  try {
    yield* through<string>(
      capped(gunzipped(source, MAX_GZIP_LAYERS), limit),
      new DecodeStream({ defaultEncoding: "utf-8" }),
    );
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
  return { head, whole: replay() };
}

/** Names and headers do not say whether an object is gzipped; only its first two bytes do. */
async function* gunzipped(source: Bytes, layers: number): Bytes {
  const { head, whole } = await peek(source, (chunks) => chunks.length > 1 || chunks[0]!.length > 1);
  const isGzip = Buffer.concat(head, 2).readUInt16BE() === 0x1f8b;
  if (isGzip && layers > 0) yield* gunzipped(through(whole, createGunzip({ chunkSize: 64 * KIB })), layers - 1);
  else yield* whole;
}

async function* capped(source: Bytes, limit: number): Bytes {
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    yield chunk;
  }
}

/** Errors reach the reader through the stream itself, so the callback has nothing to do. */
const through = <T>(source: Bytes, stream: Duplex): AsyncIterable<T> => pipeline(source, stream, () => {});
