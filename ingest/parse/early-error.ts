import { plainText } from "@/lib/base/text";
import { isCompilerError } from "@/lib/domain/failure/compiler";
import { bounded, linesOf } from "@/lib/domain/failure/lines";
import { errorInLog, failedMakeTarget } from "@/lib/domain/failure/readers/build-log";
import { withoutPrefixes } from "@/lib/domain/failure/wording";

/** A compiler's error that lies above the part of a log that is stored. */
export interface EarlyError {
  lines: string[];
  stoppedMake: boolean;
}

/** The line between it and that part. */
export const LOG_GAP = "…";

/** A quick test that spares most lines the full one. */
const MAY_BE_COMPILERS = /error|\.go:\d+:\d|\.java:\[|\.kts?:/;
const LINES_TO_MAKE = 100;
const BUILD_FAILED = /\[build failed\]|compilation (?:error|fail)|(?:could not|does not|failed to) compile/i;

const plain = (line: string) => withoutPrefixes(plainText(bounded(line)).trim());

/** The first compiler's error among the whole lines in `passing`. `rest` is the text that follows them. */
export function earlyErrorIn(passing: string, rest: string): EarlyError | undefined {
  if (!MAY_BE_COMPILERS.test(passing)) return undefined;
  const lines = passing.split("\n");
  const at = lines.findIndex((line) => MAY_BE_COMPILERS.test(line) && isCompilerError(plain(line)));
  if (at < 0) return undefined;
  const following = [...lines.slice(at), ...rest.split("\n")].slice(0, LINES_TO_MAKE).map(plain);
  // Rust gives the place on the next line.
  const own = following.slice(0, following[1]?.startsWith("--> ") ? 2 : 1);
  return { lines: own, stoppedMake: failedMakeTarget(following) !== undefined };
}

/** A log's end, led by the early error unless the job seems to have got past it and failed on something else. */
export function withEarlyError(tail: string, early: EarlyError | undefined): string {
  if (!early) return tail;
  const later = errorInLog(linesOf(tail));
  const isCause = early.stoppedMake || !later || isCompilerError(later.words) || BUILD_FAILED.test(tail);
  return isCause ? [...early.lines, LOG_GAP, tail].join("\n") : tail;
}
