import { createHash } from "node:crypto";
import { buffer as readAll } from "node:stream/consumers";
import { formatCount } from "@/lib/base/format";
import type { BucketObject } from "../../bucket";
import type { Bytes } from "@/ingest/parse/bytes";
import { BadAnswer, type Answer } from "../../remote/http";

/** Gives `consume` a download, and returns its result only if the bytes were those that the listing describes.
 * A reader stops at the first fault and blames the file, so the rest is read here to tell whether the file is to blame. */
export async function readChecked<T>(
  listed: BucketObject,
  body: Bytes,
  consume: (bytes: Bytes) => Promise<T>,
): Promise<T> {
  let fault: unknown;
  const chunks = (async function* () {
    try {
      yield* checked(listed, body);
    } catch (error) {
      throw (fault = error);
    }
  })();
  // This view has no `return`, so a reader that stops early leaves the download open.
  const view: Bytes = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
  const [outcome] = await Promise.allSettled([consume(view)]);
  while (!(await chunks.next()).done);
  if (fault) throw fault;
  if (outcome.status === "rejected") throw outcome.reason;
  return outcome.value;
}

/** The headers that ask for an object's last bytes. */
export const askForEnd = ({ size }: BucketObject, length: number) => ({ range: `bytes=${size - length}-` });

/** The answer to those, or `null` if it is not that part of the stored bytes: a server or a proxy may ignore a range. */
export async function readCheckedEnd(listed: BucketObject, length: number, { header, body }: Answer) {
  const { size } = listed;
  if (header("content-range") !== `bytes ${size - length}-${size - 1}/${size}` || header("content-encoding"))
    return null;
  return readAll(checked({ size: length }, body));
}

async function* checked({ size, md5 }: Pick<BucketObject, "size" | "md5">, body: Bytes): Bytes {
  const hash = md5 ? createHash("md5") : null;
  let received = 0;
  for await (const chunk of body) {
    if ((received += chunk.length) > size)
      throw new BadAnswer(`sent more than the ${formatCount(size)} bytes that it lists`);
    hash?.update(chunk);
    yield chunk;
  }
  if (received < size)
    throw new BadAnswer(`sent ${formatCount(received)} of the ${formatCount(size)} bytes that it lists`);
  if (hash && hash.digest("base64") !== md5) throw new BadAnswer("sent bytes that do not have the MD5 that it lists");
}
