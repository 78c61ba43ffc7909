import { varying, type Cause, type FailureText } from "../cause";
import { opening } from "../opening";
import { isProgress, isStackFrame, soundsWrong, withoutPrefixes } from "../wording";
import { errorInLog, readLog } from "./build-log";
import { CHAINSAW_ROW } from "./log-lines";

/** A line that says only that something failed, or how the failure is counted. */
const PREAMBLE =
  /^(?:(?:Test )?(?:Failed|Failure|Error|FAIL)[:.]?$|Build error$|Runtime error$|\*\*\* NON-BLOCKING|Marked as (?:a )?flake|\[ RUN +\] \S+$|={3,} [A-Z ]+=*$|[^\p{L}]*$)/iu;
/** A line that says where a test failed, and leaves why to the next: its step, its set-up, or its method and data set. */
const WHERE =
  /^(?:(?:test )?failed (?:in|at|on|during) (?:step|phase|stage) [^\s:]+:?|step \S+ failed:?|The data provider specified for \S+ is invalid\.?|(?:(?:Parent |Also )?(?:suite |parent suite )?(?:set-?up|tear-?down) failed|Several failures occurred):|[\w\\]+::\w+(?:(?: with data set |[#@]).*)?)$/i;
/** A line that names an object, above what is wrong with it. */
const HEADING = /^[\w.-]+(?:[/:][\w.-]+){2,}$/;
/** After these comes a program's whole output, in which the cause is near the end. */
const OUTPUT_FOLLOWS =
  /^(?:exited with (?:error code|code|signal) \w+|Build error|Timeout|SEGFAULT|(?:Subprocess|Child) \w+)$/;
const ERROR_LINE =
  /^(?:\S+ )?\W{0,2}(?:error|fatal|FAIL(?:ED)?)[:\]]|^what\(\):|Assertion .* failed|^Segmentation fault/i;
const LEVELLED = /^(?:level=\w+|DEBUG|INFO|WARNING|ERROR|FATAL) /;

const isValue = (line: string, index: number) => index > 0 && /^(?:[<["'(]|[-+]?\d|@@ )[^\p{L}]*$/u.test(line);

export const withoutPreamble = (lines: readonly string[]): string[] =>
  lines
    .map(withoutPrefixes)
    .filter(
      (line, index) => isValue(line, index) || !(PREAMBLE.test(line) || CHAINSAW_ROW.test(line) || isStackFrame(line)),
    );

/** Text in no known runner's shape: a message, whose first line is the cause, or a program's output. */
export function readPlain({ lines, testName }: FailureText): Cause {
  const own = withoutPreamble(lines);
  if (OUTPUT_FOLLOWS.test(lines[0] ?? "")) {
    const output = own.filter((line) => !OUTPUT_FOLLOWS.test(line));
    return errorInLog(output) ?? { words: lines[0]!, isBare: true };
  }
  const isFraming = (line: string) => WHERE.test(line) || [line, line.split("::").at(-1)].includes(testName ?? "");
  const start = own.findIndex((line) => !isFraming(line));
  const [first = "", ...rest] = own.slice(Math.max(start, 0));
  if (start < 0)
    return { words: first || (lines.find((line) => /^\P{L}*[1-9]\P{L}*$/u.test(line)) ?? ""), isBare: true };
  if (HEADING.test(first) && rest[0]) return { words: opening([`${first}:`, ...rest]) };
  const isHarmless = !soundsWrong(first) && !first.endsWith(":");
  const isOutput = isHarmless && rest.some((line) => ERROR_LINE.test(line) || (isProgress(first) && soundsWrong(line)));
  const isLog = [first, rest[0] ?? ""].every((line) => LEVELLED.test(line)) && errorInLog(own) !== null;
  if (isOutput || isLog || rest.some((line) => line.startsWith('{"component":"entrypoint"'))) return readLog(own);
  return {
    words: opening([withVaryingSubject(first, rest), ...rest]).replace(/^\S+\.\w{1,4}:\d+: |^\S+\.go:\d+ /, ""),
  };
}

/** Where later lines repeat the first with one other name, they are a list in which any name could have come first. */
function withVaryingSubject(first: string, rest: readonly string[]): string {
  const wordsOf = (line: string) => line.replace(/\d+/g, "0").split(" ");
  const shape = wordsOf(first);
  if (shape.length < 4) return first;
  for (const other of rest.map(wordsOf).filter(({ length }) => length === shape.length)) {
    const differing = shape.flatMap((word, index) => (word === other[index] ? [] : [index]));
    if (differing.length === 1)
      return first
        .split(" ")
        .map((word, index) => (index === differing[0] ? varying(word) : word))
        .join(" ");
  }
  return first;
}
