import type { Reader } from "../cause";
import { IN_TEST, mayTell, saidIn, weightOf } from "./signs";

/** How goleak, leaktest and their copies open a report. */
const REPORT = /found unexpected goroutines|leaked goroutines?:|Unexpected goroutines running/i;
const STACK = /\bgoroutine \d+ (?:\[|in state )|^\d+ instances of:$/i;
const CALL = /^(?:\S*\/)?([\w%-]+\.\S+)\([^()]*\)$|, with (?:\S*\/)?([^\s/]+) on top of the stack/;
/** Any goroutine may be waiting in one of these packages. */
const STANDARD =
  /(?:^|, with )(?:runtime|time|sync|internal|syscall|os|io|bufio|net|crypto|context)(?:\/|\.(?![a-z]+\/))/;
/** The end of testify's or Ginkgo's report, or the place of a check that ran because `t.Fatal` ended the test. */
const HAD_FAILED = /^(?:Test:\s|In \[\w+\] at: |panic\.go:\d)/;
const CRASH = /^(?:panic: |fatal error: |WARNING: DATA RACE)/;

const isTestsFailure = (line: string) =>
  IN_TEST.test(line) && !REPORT.test(line) && mayTell(saidIn(line)) && weightOf(line, saidIn(line)) > 1;

/** The innermost call that is not Go's own, or else the one that the goroutine was started with. */
function leakedIn(stack: readonly string[]): string | undefined {
  const calls = stack.filter((line) => CALL.test(line));
  const call = calls.find((line) => !STANDARD.test(line)) ?? calls.at(-1) ?? "";
  return CALL.exec(call)?.slice(1).find(Boolean);
}

/** A leak check lists the goroutines in any order, each in whatever state it was caught, so the first by name stands for
 * all. A test that failed in another way leaks because it stopped early. */
export const readGoLeak: Reader = ({ lines }) => {
  const at = lines.findIndex((line) => REPORT.test(line));
  const isOther = (line: string, index: number) =>
    (index <= at && HAD_FAILED.test(line)) ||
    (index !== at && CRASH.test(line)) ||
    (index > at && isTestsFailure(line));
  if (at < 0 || lines.some(isOther)) return null;
  const starts = lines.flatMap((line, index) => (index >= at && STACK.test(line) ? [index] : []));
  const [first] = starts.flatMap((start, index) => leakedIn(lines.slice(start, starts[index + 1])) ?? []).sort();
  return first ? { words: `found unexpected goroutines: leaked in ${first}` } : null;
};
