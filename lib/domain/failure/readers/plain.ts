import { varying, type Cause, type FailureText } from "../cause";
import { isProgress, isStackFrame, opening, soundsWrong, withoutPrefixes } from "../wording";
import { errorInLog, readLog } from "./build-log";

/** A line that says only that something failed, or how the failure is counted. */
const PREAMBLE =
  /^(?:(?:Test )?(?:Failed|Failure|Error|FAIL)[:.]?$|Build error$|Runtime error$|\*\*\* NON-BLOCKING|Marked as (?:a )?flake|[^\p{L}\d]*$)/iu;
/** After these comes a program's whole output, in which the cause is near the end. */
const OUTPUT_FOLLOWS =
  /^(?:exited with (?:error code|code|signal) \w+|Build error|Timeout|SEGFAULT|(?:Subprocess|Child) \w+)$/;
const ERROR_LINE =
  /^(?:\S+ )?\W{0,2}(?:error|fatal|FAIL(?:ED)?)[:\]]|^what\(\):|Assertion .* failed|^Segmentation fault/i;
const LEVELLED = /^(?:level=\w+|DEBUG|INFO|WARNING|ERROR|FATAL) /;

export const withoutPreamble = (lines: readonly string[]): string[] =>
  lines.map(withoutPrefixes).filter((line) => !PREAMBLE.test(line) && !isStackFrame(line));

/** Text in no known runner's shape: a message, whose first line is the cause, or a program's output. */
export function readPlain({ lines, testName }: FailureText): Cause {
  const own = withoutPreamble(lines);
  if (OUTPUT_FOLLOWS.test(lines[0] ?? "")) {
    const output = own.filter((line) => !OUTPUT_FOLLOWS.test(line));
    return errorInLog(output) ?? { words: lines[0]!, isBare: true };
  }
  const opensWithName = own.length > 1 && Boolean(testName) && [own[0], own[0]!.split("::").at(-1)].includes(testName!);
  const [first = "", ...rest] = own.slice(Number(opensWithName));
  const isHarmless = !soundsWrong(first) && !first.endsWith(":");
  const isOutput = isHarmless && rest.some((line) => ERROR_LINE.test(line) || (isProgress(first) && soundsWrong(line)));
  const isLog = [first, rest[0] ?? ""].every((line) => LEVELLED.test(line)) && errorInLog(own) !== null;
  if (isOutput || isLog || rest.some((line) => line.startsWith('{"component":"entrypoint"'))) return readLog(own);
  return { words: opening([withVaryingSubject(first, rest), ...rest]).replace(/^\S+\.\w{1,4}:\d+: /, "") };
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
