import { opening } from "../opening";
import { endsInExit, hasNoSubject, onlyCompares, soundsWrong, withoutPrefixes } from "../wording";

/** An error further than this from where the job stopped is one that the job got past. */
const REACH = 60;
const JUST_ABOVE = 3;
/** Chainsaw heads each message with the time, the test, the step and the operation. */
export const CHAINSAW_ROW = /^\| [\d:]+ \|.*\|$/;
/** What shells, build tools and Prow's wrapper print about an error that came before, in every failed run alike. */
const AFTERMATH = new RegExp(
  [
    String.raw`^\++[ (]|^g?make(?:\[\d+\])?: (?:\*\*\* (?!No rule)|Leaving|Entering|Target)|^ninja: build stopped|ld returned \d+ exit status|linker command failed`,
    String.raw`^\{"component":"(?:entrypoint|sidecar)"|failed to execute wrapped command|^wrapper\.sh\]|${CHAINSAW_ROW.source}|^=== [A-Z]+$`,
    String.raw`^(?:FAIL\b(?!: )|Test Suite Failed|Ginkgo ran|Done with failures|- Failed +tests \d|Cleaning up|Done cleaning|Stopping Docker|-+$|!!! |Call stack)`,
    String.raw`^npm (?:ERR!|error) (?:code|errno|path|command|A complete|Exit|Failed at|This is|Lifecycle|\S*$)|ELIFECYCLE`,
    String.raw`^\W*(?:error\W+)?(?:(?:the |some )?(?:build|command|job|process|script|tests?) (?:failed|failure|completed|exited)(?: with.*| in \w+)?|exit status \d+)\W*$`,
    String.raw`^\[ERROR\] *(?:$|-> |To see|Re-run|For more|\[Help|After correcting)|^FAILURE: Build|^Errors while running`,
    String.raw`\b[Ss]ee above\b|\bno error output\b|Error is not recoverable|Exiting with failure status|did not complete successfully`,
    String.raw`\b0 (?:failed|errors?)\b|\d+ (?:blocking )?fail, |\b\d+ failed(?:[,;|]| in \d| \||$)|Failures: \d+, |^\d+ errors? generated`,
    String.raw`^(?:Found )?\d+ errors?\b(?! occurred)|^--- FAIL|^\[?W(?:ARN(?:ING)?|arning)\b`,
  ].join("|"),
  "i",
);
const IS_NEGATIVE = /\b(?:not|never|no|missing|must|differs?|please run)\b|n't\b/i;
const SAID_BY = /^(?:\S+: line \d+|\S+\.go:\d+|\S*sh(?:: \d+)?): /;

/** The message and error of a structured log line, or nothing if its level is below an error's. */
export function unstructured(line: string): string {
  const level = /(?:^| )level=(\w+) |^\{.*"(?:level|severity)":"(\w+)"/.exec(line);
  if (!level || /^\{"component":"(?:entrypoint|sidecar)"/.test(line)) return line;
  if (!/^(?:error|fatal|panic)$/i.test(level[1] ?? level[2]!)) return "";
  const field = (name: string) =>
    new RegExp(String.raw`\b(?:${name})(?:=|":)"((?:[^"\\]|\\.)*)`).exec(line)?.[1]?.replaceAll('\\"', '"');
  const message = field("msg|message") ?? /\bmsg=(.*)/.exec(line)?.[1];
  const words = [message, field("error|err")].filter(Boolean).join(": ");
  return !words || soundsWrong(words) ? words : `error: ${words}`;
}

/** A log's last lines, less their prefixes and the reports that follow any error. */
export const ownLines = (log: readonly string[]): string[] =>
  log
    .map((line) => unstructured(withoutPrefixes(line)))
    .filter((line) => line && !AFTERMATH.test(line))
    .slice(-REACH);

/** The last line that reads like an error, among a log's own lines. */
export function lastErrorAt(own: readonly string[]): number {
  const isError = (line: string) =>
    soundsWrong(line) && (line.endsWith(":") || !(hasNoSubject(line) || onlyCompares(line)));
  const at = own.findLastIndex(isError);
  if (at < 0) return IS_NEGATIVE.test(own.at(-1) ?? "") ? own.length - 1 : at;
  // A script reports a command's exit status just below that command's own words.
  const above = own.slice(0, at).findLastIndex(isError);
  return endsInExit(own[at]!) && above >= 0 && at - above <= JUST_ABOVE ? above : at;
}

export const messageAt = (own: readonly string[], at: number): string =>
  opening(own.slice(at))
    .replace(SAID_BY, "")
    .replace(/ -> \[Help \d+\]$/, "");
