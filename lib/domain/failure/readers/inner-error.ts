import type { Cause } from "../cause";
import { messageInDump } from "../dumps";
import { errorInValue, foundInText } from "../opening";
import { isSpecific } from "../vocabulary";
import { addsTo, saysWrong } from "../wording";

/** Assertions that quote the error which they met on a later line: testify's, Jest's, AssertJ's, and pytest's of Click. */
const MET: [assertion: RegExp, line: RegExp][] = [
  [/^Target error should be in err chain/, /^in chain: "(.+)"$/],
  [/\.not\.toThrow/, /^Error message: "(.+)"$/],
  [/not to raise a throwable but caught/, /^"(?:\w+\.)+(\w+: [^"]+)"?$/],
  [/^assert /, /^E +\+ +where \d+ = <Result (\w+\(["'].+\))>\.exit_code$/],
];
/** pytest explains an exit status by the process that it came from. */
const PROCESS = /^E +\+ +where \d+ = CompletedProcess\(.* stderr=b?(["'])(.+)\1\)\.returncode$/;
/** The body of a 401 may quote the credential that it refused. */
const STATUS = /(?:HTTP\S*|status(?: ?code)?|Exception)\W{1,3}(?!401)([45]\d\d)\b/i;
/** A server that is down or busy answers so to every request, each time in other words. */
const UNAVAILABLE = /429|50[234]/;
/** JSON with a level or a time is a logger's. */
const BODY = /^(?:E +)?(?:(?:HTTP )?(?:response )?body: ?)?(?!.*"(?:[\w.]*level|severity\w*|time|ts)":)(\{".*)/i;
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
  const status = STATUS.exec(cause.words)?.[1];
  const body = status && firstIn(below.slice(0, BODY_LINES), BODY);
  const reason = body && messageInDump(body);
  if (!reason || !saysWrong(reason) || !addsTo(cause.words, reason)) return undefined;
  return UNAVAILABLE.test(status)
    ? { ...cause, detail: `: ${reason}` }
    : { ...cause, words: `${cause.words}: ${reason}` };
}
