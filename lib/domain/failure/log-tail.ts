import { isCompilerError } from "./compiler";
import { linesOf } from "./lines";
import { withoutPrefixes } from "./unwrap";

const LAST_LINES = 150;
const SOUNDS_WRONG =
  /\b(?:error|fatal|panic|failed|failure|cannot|could not|unable|denied|refused|not found|exceeded)\b/i;
/** What the shell, make and Prow's wrapper print after the real error, and in every failed run alike. */
const AFTERMATH =
  /^(?:\++ |make(?:\[\d+\])?: \*\*\*|\{"component":"(?:entrypoint|sidecar)"|(?:FAIL|Test Suite Failed|exit status \d+|Cleaning up|Done cleaning|Stopping Docker|wrapper\.sh\]))|\b0 (?:failed|errors?)\b|^W(?:ARN(?:ING)?|arning)\b/;

/** The last line of a log that reads like an error; failing that, the last that does not belong to the clean-up. */
export function lastErrorLine(tail: string): string[] {
  const compiled = linesOf(tail).find(isCompilerError);
  if (compiled) return [compiled];
  const lines = tail.split("\n").slice(-LAST_LINES).map(withoutPrefixes).filter(Boolean);
  const own = lines.filter((line) => !AFTERMATH.test(line));
  // Nested makes report from the inside out, and only the first names the step that failed.
  const target = lines.find((text) => /^make(?:\[\d+\])?: \*\*\*/.test(text));
  const line = own.findLast((text) => SOUNDS_WRONG.test(text)) ?? target ?? own.at(-1);
  return line ? [line] : [];
}
