import { createHash } from "node:crypto";
import { formatCount } from "@/lib/base/format";
import type { BucketObject } from "../bucket";
import type { Bytes } from "../../parse/bytes";
import { BadAnswer } from "./http";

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

async function* checked({ size, md5 }: BucketObject, body: Bytes): Bytes {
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
