import { varying, type Cause, type Reader } from "../cause";
import { errorInValue, foundInText, opening } from "../opening";
import { placeInTitle } from "../source-place";
import { stopReasonIn } from "../victims";
import {
  addsTo,
  gaveUp,
  hasNoSubject,
  isStackFrame,
  saysLittle,
  soundsWrong,
  statesFault,
  withoutPrefixes,
} from "../wording";

/** Ginkgo's own marker, or the one that OpenShift's test runner puts in its place. */
const MARKER = /^(?:\{ *(?:failed )?)?(?:\[(?:FAILED|PANICKED!?|TIMEDOUT|INTERRUPTED|ABORTED)\]|fail \[[^\]]*\]:)\s*/;
const END = /^(?:In \[\w+[^\]]*\] at: |There were additional failures|Full Stack Trace|Ginkgo exit error)/;
const LATER_FAILURE = /and then the following failure was recorded/;
const WAITED =
  /(?:^|(?<=: ))(?:Timed out|Failed|Told to stop trying|Context was cancelled(?: \(.*\))?) after [\d.]+m?s(?:\.\s*|$)/;
const POLLED = /^(?:The function passed to \w+ (?:failed|never)|At one point, however|Told to stop trying$)/;
/** Gomega's ways to say that a Go error follows. */
const ERROR_FOLLOWS =
  /^(?:(?:Error: )?Unexpected (?:non-nil\/non-zero .*|error:?)|Expected (?:error:|success, but got an error:?)|The (?:function|matcher) passed to \w+ returned the following error:)$/;
const TYPE_TAG = /^<[^<>]*>: ?/;
const REQUEST = /^(?:Get|Post|Put|Patch|Delete) "/;

/** Ginkgo 1 and 2 with Gomega, which the Kubernetes and OpenShift suites also use. */
export const readGinkgo: Reader = (failure) => {
  const lines = failure.lines.map(withoutPrefixes);
  const marked = lines.findIndex((line) => MARKER.test(line));
  const gomegaAt = lines.findIndex(
    (line, index) =>
      TYPE_TAG.test(lines[index + 1] ?? "") && /(?:^|: )Expected$|error:$|argument at index \d+:$/.test(line),
  );
  if (marked < 0 && gomegaAt < 0 && !lines.some((line) => END.test(line))) return null;
  const stopReason = stopReasonIn(lines[Math.max(marked, 0)]!);
  if (stopReason) return { words: stopReason };

  const later = lines.findIndex((line) => LATER_FAILURE.test(line));
  // In a plain Go test or on a console, what was logged earlier is no part of the assertion.
  const opensReport = (line: string, index: number) =>
    index <= gomegaAt && (/^\S+\.go:\d+:/.test(line) || /^(?:[\w :.]+: )?FAIL: /.test(failure.lines[index]!));
  const start = marked >= 0 ? marked : lines.findLastIndex(opensReport);
  const report = lines
    .slice(later < 0 ? Math.max(start, 0) : later + 1)
    .map((line, index, all) => (leadsToPolled(all, index) ? `${line.replace(/[.:]$/, "")}:` : line))
    .map((line) => withoutPrefixes(line.replace(MARKER, "")).replace(/^\S+\.go:\d+: ?/, ""))
    .map((line) => line.replace(WAITED, "").trim())
    .filter((line) => line && !POLLED.test(line) && !isStackFrame(line) && !/^(?:=== [A-Z]|Failed$)/.test(line));
  // A panic's value comes after its place, where any other message has ended.
  if (/^Test Panicked/.test(report[0] ?? "")) {
    const words = opening([
      report[0]!.replace(/^Test Panicked:? ?/, ""),
      ...report.slice(1).filter((line) => !END.test(line)),
    ]);
    return { words, isBare: words.startsWith("runtime error") };
  }
  if (/^A \w+ timeout occurred/.test(report[0] ?? "")) {
    const step = report.map((line) => /^At \[By Step\] (.+) \(Step Runtime/.exec(line)?.[1]).find(Boolean);
    return step ? { words: `${report[0]}: ${step}` } : { words: report[0]!, isBare: true };
  }
  const end = report.findIndex((line) => END.test(line));
  return withObjectsReason(readMessage(withAzureResponse(end < 0 ? report : report.slice(0, end))), lines);
};

/** Whether a line describes a wait, above the assertion that last failed in it, whose own description says more. */
const leadsToPolled = (lines: readonly string[], at: number) =>
  /^The function passed to \w+ failed at /.test(lines[at + 1] ?? "") &&
  !WAITED.test(lines[at]!.replace(MARKER, "")) &&
  lines.slice(at + 3, at + 12).includes("Expected") &&
  addsTo(lines[at]!, lines[at + 2]!, 2);

function readMessage(lines: readonly string[]): Cause {
  const at = lines.findIndex((line) => line === "Expected" || ERROR_FOLLOWS.test(line));
  const description = opening(at < 0 ? lines : lines.slice(0, at)).replace(/<[\w.*]+(?: \| [^<>]*)?>: /g, "");
  if (at < 0) return { words: description };

  const verbAt = lines.findIndex((line, index) => index > at && /^(?:not )?to \w|^occurred$/.test(line));
  const actual = lines.slice(at + 1, verbAt < 0 ? undefined : verbAt);
  const holdsErrors = /^<[^<>]*err/i.test(actual[0] ?? "") || lines[verbAt] === "to be empty";
  const error = lines[at] !== "Expected" || holdsErrors ? errorText(actual) : "";
  // An error that names nothing takes its subject from the description, and any other stands without it.
  if (error && !hasNoSubject(error) && !REQUEST.test(error))
    return {
      words: error,
      context: statesFault(description) || !(statesFault(error) || soundsWrong(error)) ? description : "",
    };
  const got = error || (/^<(?:string|\[\]u?int8|\*?http\.Response)\b/.test(actual[0] ?? "") && errorInValue(actual));
  const isTold = /\p{L}/u.test(description) && (error || !saysLittle(description) || gaveUp(description));
  // A word or two only label the value that was checked.
  if (!got && isTold && lines[at] === "Expected" && description.split(" ").length < 3 && !soundsWrong(description))
    return { words: `${description}: ${assertionIn(lines, actual, verbAt)}`, isBare: true };
  if (got && !error && !isTold) return foundInText(got);
  if (got || isTold) return { words: [isTold && description.replace(/[:.]$/, ""), got].filter(Boolean).join(": ") };
  if (lines[at] !== "Expected") return { words: typeAndCode(actual), isBare: true };
  // A value that is not there is known only by its type.
  const context = /^<\*\w+\.(\w+)[^<>]*>: nil$/.exec(actual[0] ?? "")?.[1];
  return { words: assertionIn(lines, actual, verbAt), isBare: true, context };
}

/** Kubernetes's matchers print the object that they got as YAML, in which a container's reason comes after the pod's. */
function withObjectsReason(cause: Cause, lines: readonly string[]): Cause {
  const reason = lines.includes("Got instead:") && lines.findLast((line) => /^(?:- )?reason: \w+$/.test(line));
  if (!reason) return cause;
  // A pod that cannot pull its image goes back and forth between these two.
  const name = reason.replace(/.* /, "").replace("ErrImagePull", "ImagePullBackOff");
  const words = `${cause.words.replace(/: got instead.*/i, "")}: ${name}`;
  return { words, isBare: true, where: placeInTitle(lines) ?? undefined };
}

function assertionIn(lines: readonly string[], actual: readonly string[], verbAt: number): string {
  const wanted = TYPE_TAG.test(lines[verbAt + 1] ?? "") && verbAt >= 0 ? valueOf(lines.slice(verbAt + 1)) : "";
  return `Expected ${valueOf(actual)} ${lines[verbAt] ?? ""} ${wanted}`;
}

/** All that an error with no text tells. */
function typeAndCode(lines: readonly string[]): string {
  const type = /^<\*?([^\s<>]+)/.exec(lines[0] ?? "")?.[1];
  const code = lines
    .map((line) => /^(?:<[^<>]*>: ?)?\{?(?:\w+: nil, )*(?:\w+: )?(0x[\da-f]{1,4}|\d{1,5})\}?,?$/.exec(line)?.[1])
    .find(Boolean);
  return type ? `Unexpected ${type}${code ? ` with code ${Number(code)}` : ""}` : "";
}

/** A value's first line, or all of a dump. */
function valueOf([first = "", ...rest]: readonly string[]): string {
  const value = first.replace(TYPE_TAG, "") || (rest[0] ?? "");
  return varying(/^[{[]$/.test(value) ? value + rest.join("").replace(/,(?=[}\]])/g, "") : value);
}

/** The text of a Go error that Gomega printed with its type and its fields. Older versions put the fields first. */
function errorText(lines: readonly string[]): string {
  const own: string[] = [];
  let depth = 0;
  for (const line of lines) {
    const text = line.replace(TYPE_TAG, "");
    const isDump = depth > 0 || /^[{[]$|^\{.*\}$/.test(text);
    if (isDump && own.length > 0) break;
    if (!isDump && text) own.push(text);
    if (isDump) depth += Number(/[{[]$/.test(text)) - Number(/^[}\]],?$/.test(text));
  }
  // A list of errors is printed only as a dump, and so is an error that was cut short.
  const quoted = lines.flatMap(
    (line) => /^(?:(?:<[^<>]*>\{)?(?:s|msg|Message): )?"(.+?)(?:"\}?,|(?<!"[:{]?)(?<!: [{[]))$/.exec(line)?.[1] ?? [],
  );
  if (lines[0]?.startsWith("<[]")) quoted.sort();
  const listed = quoted[0]?.replaceAll('\\"', '"').split("\\n") ?? [];
  const [first = "", ...rest] = own.length > 0 && !own[0]!.startsWith("[") ? own : listed.length > 0 ? listed : own;
  // A helper may return a matcher's whole report as its error.
  const got = first.endsWith(": Expected") && errorInValue(rest.slice(0, 1));
  const text = got || opening([first.replace(/: Expected$/, ""), ...rest]);
  return /^(?:0x[\da-f]+|\P{L}*)$/u.test(text) ? "" : text;
}

/** Azure's SDK opens with the request, whose path names a test's own resources, and gives the reason lines later. */
function withAzureResponse(lines: readonly string[]): string[] {
  return lines.map((line, index) => {
    const status = /^RESPONSE \d+/.exec(lines[index + 2] ?? "")?.[0];
    return status ? line.replace(/ https:\/\/\S+$/, () => `: ${status}, ${lines[index + 3] ?? ""}`) : line;
  });
}
