import { isUtf8 } from "node:buffer";
import { KIB, LIMITS } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { plainText } from "@/lib/base/text";
import { textOf, tooLarge } from "./bytes";
import { earlyErrorIn, withEarlyError, type EarlyError } from "./early-error";
import type { ReadableFile } from "./junit";

export interface BuildLog {
  tail: string;
  timedOut: boolean;
  warning?: string;
}

const TIMEOUT_NOTICE = /Process did not finish before \S{1,20} timeout/;

const END_BYTES = 64 * KIB;

/** For a run whose tests give its errors, and whose times tell whether Prow stopped it. Its log can add only that a
 * step's own limit ended it, so a long one is searched at its end alone. */
export async function skimBuildLog(file: ReadableFile): Promise<BuildLog> {
  const isLong = file.size > 2 * END_BYTES && file.size <= LIMITS.buildLogBytes;
  const end = isLong ? await file.readEnd?.(END_BYTES) : null;
  const lines = end?.subarray(end.indexOf(0x0a) + 1, end.lastIndexOf(0x0a));
  // A file can be gzipped, or in UTF-16, with nothing in its listing to say so.
  if (!end || !lines?.length || !isUtf8(lines) || lines.includes(0)) return readBuildLog(file);
  return { tail: "", timedOut: TIMEOUT_NOTICE.test(Buffer.from(end).toString()) };
}

/** Reads a log through, keeping its end and any compiler's error above that. */
export async function readBuildLog(file: ReadableFile): Promise<BuildLog> {
  try {
    if (file.size > LIMITS.buildLogBytes) throw tooLarge(LIMITS.buildLogBytes);
    return await file.read(async (bytes) => {
      let [tail, timedOut, isCut] = ["", false, false];
      let early: EarlyError | undefined;
      for await (const chunk of textOf(bytes, LIMITS.buildLogBytes)) {
        const text = tail + chunk;
        timedOut ||= TIMEOUT_NOTICE.test(text);
        if (text.length > LIMITS.failureTextEnd) {
          // Each line is searched once, when its start leaves the tail.
          const end = text.indexOf("\n", text.length - LIMITS.failureTextEnd) + 1 || text.length;
          const start = isCut ? text.indexOf("\n") + 1 || end : 0;
          early ??= earlyErrorIn(text.slice(start, end - 1), text.slice(end));
          isCut = true;
        }
        tail = text.slice(-LIMITS.failureTextEnd);
      }
      const kept = plainText(isCut ? tail.slice(tail.indexOf("\n") + 1) : tail).trim();
      return { tail: withEarlyError(kept, early), timedOut };
    });
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    return { tail: "", timedOut: false, warning: `${file.path} ${error.message}. The run was read without it.` };
  }
}
