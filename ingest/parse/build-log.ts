import { LIMITS } from "@/lib/base/limits";
import { isProblem } from "@/lib/base/problem";
import { plainText } from "@/lib/base/text";
import { textOf, tooLarge } from "./bytes";
import type { ReadableFile } from "./junit";

export interface BuildLog {
  tail: string;
  timedOut: boolean;
  warning?: string;
}

const TIMEOUT_NOTICE = /Process did not finish before \S{1,20} timeout/;

/** Reads a log through, keeping only its end: a range request cannot reach the end of a gzipped object. */
export async function readBuildLog(file: ReadableFile): Promise<BuildLog> {
  try {
    if (file.size > LIMITS.buildLogBytes) throw tooLarge(LIMITS.buildLogBytes);
    return await file.read(async (bytes) => {
      let [tail, timedOut, isCut] = ["", false, false];
      for await (const chunk of textOf(bytes, LIMITS.buildLogBytes)) {
        const text = tail + chunk;
        timedOut ||= TIMEOUT_NOTICE.test(text);
        isCut ||= text.length > LIMITS.failureTextEnd;
        tail = text.slice(-LIMITS.failureTextEnd);
      }
      return { tail: plainText(isCut ? tail.slice(tail.indexOf("\n") + 1) : tail).trim(), timedOut };
    });
  } catch (error) {
    if (!isProblem(error, "broken-file", "over-limit")) throw error;
    return { tail: "", timedOut: false, warning: `${file.path} ${error.message}. The run was read without it.` };
  }
}
