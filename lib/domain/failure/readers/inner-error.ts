import type { Cause } from "../cause";
import { messageInDump } from "../dumps";
import { errorInValue, foundInText } from "../opening";
import { isSpecific } from "../vocabulary";
import { addsTo } from "../wording";

/** Assertions that quote the error which they met on a later line: testify's, Jest's, AssertJ's, and pytest's of Click. */
const MET: [assertion: RegExp, line: RegExp][] = [
  [/^Target error should be in err chain/, /^in chain: "(.+)"$/],
  [/\.not\.toThrow/, /^Error message: "(.+)"$/],
  [/not to raise a throwable but caught/, /^"(?:\w+\.)+(\w+: [^"]+)"?$/],
  [/^assert /, /^E +\+ +where \d+ = <Result (\w+\(["'].+\))>\.exit_code$/],
];
/** pytest explains an exit status by the process that it came from. */
const PROCESS = /^E +\+ +where \d+ = CompletedProcess\(.* stderr=b?(["'])(.+)\1\)\.returncode$/;
const STATUS = /(?:HTTP\S*|status(?: ?code)?|Exception)\W{1,3}[45]\d\d\b/i;
/** JSON with a level or a time is a logger's. */
const BODY = /^(?:E +)?(?:[\w ]{0,20}body: ?)?(?!.*"(?:level|severity|time|ts)":)(\{".*)/i;
const BODY_LINES = 4;

const firstIn = (lines: readonly string[], pattern: RegExp) =>
  lines.map((line) => pattern.exec(line)?.at(-1)).find(Boolean);

/** A bare assertion gives way to the error that it met. */
export function errorMet({ words }: Cause, lines: readonly string[]): Cause | undefined {
  const met = MET.map(([assertion, line]) => assertion.test(words) && firstIn(lines, line)).find(Boolean);
  if (met) return { words: met, isBare: !isSpecific(met) && foundInText(met).isBare };
  // A program's last words say why it ended, and those before them may only warn.
  const last =
    words.startsWith("assert ") &&
    firstIn(lines, PROCESS)
      ?.split(/(?:\\r)?\\n/)
      .findLast(Boolean);
  const printed = last && errorInValue([last]);
  return printed ? foundInText(printed) : undefined;
}

/** A status takes in the reason that the response's body gives just below it. */
export function withResponseBody(cause: Cause, below: readonly string[]): Cause | undefined {
  const body = STATUS.test(cause.words) && firstIn(below.slice(0, BODY_LINES), BODY);
  const reason = body && messageInDump(body);
  return reason && addsTo(cause.words, reason) ? { ...cause, words: `${cause.words}: ${reason}` } : undefined;
}
