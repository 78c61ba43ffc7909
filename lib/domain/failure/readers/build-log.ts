import type { Cause, Reader } from "../cause";
import { placeInTitle } from "../source-place";
import { FAILED_TEST } from "../title/nested-cause";
import { asStopReason } from "../victims";
import { withoutPrefixes } from "../wording";
import { readGinkgo } from "./ginkgo";
import { readGoCrash, readGoDownload, readGoTest } from "./go-test";
import { readJavaScript } from "./javascript";
import { readException } from "./jvm";
import { lastErrorAt, messageAt, ownLines } from "./log-lines";
import { readCompiler, readGoogleTest, readRust } from "./native";
import { readPytest, readTraceback } from "./python";
import { readTestify } from "./testify";

const MAKE_FAILED = /^g?make(?:\[\d+\])?: \*\*\* \[(?:\S+:\d+: )?([^\]]+)\] (?!.*ignored)/;
const EXITED = /^\++(?:\(.*\):)? (?:exit |EXIT_VALUE=)[1-9]/;
/** Ginkgo gives a reason here only if it is none of its specs'. */
const SUITE_FAILED = /^FAIL! - (.+?) -- \d+ Passed \| (?:0 Failed|(?<=Elapsed.*))/;
const FAILED_TESTS = /^(?:Failing tests|Blocking test failures|Failing invariants):$/;

/** The line with which a test runner starts its report of a failure in a log. */
const REPORTS: [RegExp, Reader][] = [
  [/^\[(?:FAILED|PANICKED|TIMEDOUT)\] (?!in \[)/, readGinkgo],
  [/^(?:WARNING: DATA RACE|panic: )/, readGoCrash],
  [/^Error Trace:/, readTestify],
  [/^=+ (?:FAILURES|ERRORS) =+$/, readPytest],
  [/^● (?!Console)/, readJavaScript],
  [/^thread '.*panicked at /, readRust],
  [/^\S+:\d+: Failure$/, readGoogleTest],
  [/<<< (?:FAILURE|ERROR)!$|^Exception in thread /, readException],
];

/** A test runner's own summary of what failed. */
function failedTestIn(lines: readonly string[]): Cause | null {
  const aggregated = lines.findIndex((line) => line.startsWith("Test Failed! "));
  const message = aggregated < 0 ? undefined : /^Message: (.+)/.exec(lines[aggregated + 1] ?? "")?.[1];
  if (message && !/Passed \d+ times|^\*\*\*/.test(message)) return { words: message };
  const reason = lines.map((line) => SUITE_FAILED.exec(line)?.[1]).find(Boolean);
  if (reason && !reason.startsWith("Interrupted by Other")) return { words: asStopReason(reason) };
  const listAt = lines.findLastIndex((line) => FAILED_TESTS.test(line));
  const list =
    listAt < 0
      ? []
      : lines
          .slice(listAt + 1)
          .join("\n")
          .trim()
          .split("\n\n")[0]!
          .split("\n");
  const names = [
    ...list.map((line) => line.replace(/^\* /, "").replace(/\[[^[\]]*\]/g, "")),
    ...lines.flatMap((line) => /^Test Failed! .*testCase=(.+)/.exec(line)?.[1]?.replace(/\[[^[\]]*\]/g, "") ?? []),
  ];
  const [name] = names
    .map((text) => text.trim())
    .filter(Boolean)
    .sort();
  return name ? { words: FAILED_TEST + name } : null;
}

/** The first failure that a test runner printed. */
function reportedIn(log: readonly string[]): Cause | null {
  const reports = REPORTS.map(([start, read]) => ({ from: log.findIndex((line) => start.test(line)), read }));
  for (const { from, read } of [...reports.filter(({ from }) => from >= 0), { from: 0, read: readGoFailure }]) {
    const lines = log.slice(from);
    const cause = read({ lines, testName: null });
    if (cause?.words) return { where: placeInTitle(lines) ?? undefined, ...cause };
  }
  return null;
}

/** Go prints a test's messages after its verdict, or with `-v` before it. */
const readGoFailure: Reader = ({ lines }) => {
  const verdict = lines.findIndex((line) => line.startsWith("--- FAIL: "));
  if (verdict < 0) return null;
  const start = lines.findLastIndex((line, index) => index < verdict && line.startsWith("=== "));
  const end = lines.findIndex((line, index) => index > verdict && /^(?:FAIL|=== |--- FAIL: [^/]*$)/.test(line));
  const own = start < 0 ? lines.slice(verdict, end < 0 ? undefined : end) : lines.slice(start, verdict);
  return readGoTest({ lines: own, testName: null });
};

/** The error that stopped a job or a step, or `null` if no line reads like one. */
export function errorInLog(log: readonly string[]): Cause | null {
  const all = log.map(withoutPrefixes);
  // Nested makes report from the inside out, and whatever fails after the first belongs to the clean-up.
  const stop = all.findIndex((line) => MAKE_FAILED.test(line) || EXITED.test(line));
  const lines = stop < 0 ? all : all.slice(0, stop);
  const known = readCompiler({ lines, testName: null }) ?? failedTestIn(lines) ?? reportedIn(lines);
  if (known) return known;

  const own = ownLines(lines);
  const at = lastErrorAt(own);
  const download = at < 0 ? null : readGoDownload({ lines: own.slice(at), testName: null });
  if (download) return download;
  const frame = own.findLastIndex((line) => line.startsWith('File "'));
  const raised = frame >= 0 && at <= frame + 3 ? readTraceback({ lines: own, testName: null }) : null;
  return raised ?? (at < 0 ? null : { words: messageAt(own, at) });
}

export function failedMakeTarget(log: readonly string[]): string | undefined {
  return log.map((line) => MAKE_FAILED.exec(withoutPrefixes(line))?.[1]).find(Boolean);
}

/** A log's error; failing that, the make target that failed, or the last line that does not belong to the clean-up. */
export function readLog(log: readonly string[]): Cause {
  const target = failedMakeTarget(log);
  return errorInLog(log) ?? { words: target ? `make ${target} failed` : (ownLines(log).at(-1) ?? "") };
}
