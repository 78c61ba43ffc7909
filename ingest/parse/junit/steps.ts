import { getOrMake } from "@/lib/base/collections";
import { linesOf } from "@/lib/domain/failure/lines";
import { ownLines } from "@/lib/domain/failure/readers/log-lines";
import { sourcePlaceOf, type SourcePlace } from "@/lib/domain/failure/source-place";
import { isStackFrame } from "@/lib/domain/failure/wording";
import { CI_OPERATOR_STEP, isWrapper, STEP_RUNNER, TEST_STEP } from "@/lib/domain/run/steps";
import type { JUnitCase } from "../junit-case";

type Failure = Pick<JUnitCase, "suite" | "classname" | "name" | "message">;

const STEP =
  /^(?:kubetest2?[. ])?(?:Build|Stage|Extract|(?:Is)?Up|(?:Deferred )?(?:Tear)?Down(?: Previous)?|DumpClusterLogs.*)$/;
/** One line that tells only that a command failed. */
const EXIT = /^(?:error during .*|.*\bexit(?:ed with)? (?:error |exit )?(?:status|code):? -?\d+\)?\.?)$/i;
/** The summary with which a test runner ends, as a step's log or Go's test around a Ginkgo suite quotes it. */
const TESTS_FAILED =
  /^(?:Failing tests|Blocking test failures):$|\b[1-9]\d* (?:blocking )?fail, \d|^\W*FAIL! -.* Failed \||^=+ [1-9]\d* failed|failed due to a MonitorTest failure/m;
/** The same of Jest and Vitest, gotestsum and Minitest, pytest, unittest, and Maven. */
const SUMMARY =
  /^(?:Tests:? +[1-9]\d* failed\b|(?:DONE )?\d+ (?:tests?|runs?)\b.*, [1-9]\d* failures?\b|=+ (?:\d+ \w+, )*[1-9]\d* errors? in \d|FAILED \((?:failures|errors)=|\[ERROR\] Failed to execute goal \S+:maven-(?:surefire|failsafe)-plugin:.*:(?: There are test failures\.?)?$)/;
/** What Jest, Vitest, Maven and ci-operator print below a summary. */
const FOOTER =
  /^(?:Snapshots:|Time:|Ran all test suites|Start at |Duration |\[ERROR\] +(?:Please refer to|See|mvn) |Link to (?:step|job) )/;

export const onlyExited = ({ message }: Failure): boolean =>
  message !== null && message.length < 2000 && EXIT.test(message);

export const isStep = ({ suite, classname, name }: Failure): boolean =>
  STEP_RUNNER.test(classname || suite) || STEP.test(name) || TEST_STEP.test(name) || CI_OPERATOR_STEP.test(name);

/** kubetest marks the steps that it stopped, or that came after that. */
export const wasCutShort = (failure: Failure): boolean =>
  isStep(failure) && onlyExited(failure) && / \((?:interrupted|terminated)\): /.test(failure.message!);

const wordsOf = (text: string) => ` ${text.match(/[\p{L}\d_]+/gu)?.join(" ")} `;

/** Each of a run's steps may ask for each test's place. */
const places = new WeakMap<Failure, SourcePlace | null>();

/** Where a runner's report ends. Mocha puts its summary first, and ends on the stack of its last numbered failure. */
function endOfReport(lines: readonly string[], tests: readonly Failure[]): number {
  const summary = lines.findLastIndex((line) => SUMMARY.test(line));
  const numbered = lines.findLastIndex((line) => /^\d+\) \S/.test(line));
  if (summary >= numbered) return summary;
  const stack = lines.findIndex((line, index) => index > numbered && isStackFrame(line));
  if (stack < 0 || !tests.some((test) => !isStep(test) && test.message?.includes(lines[stack]!))) return -1;
  const below = lines.findIndex((line, index) => index > stack && !isStackFrame(line));
  return (below < 0 ? lines.length : below) - 1;
}

/** Whether a step ended on a runner's report of one of these tests. It may have run others, or gone on and failed. */
function endsOnReport({ message }: Failure, tests: readonly Failure[]): boolean {
  const lines = linesOf(message ?? "");
  const end = endOfReport(lines, tests);
  if (end < 0 || !ownLines(lines.slice(end + 1)).every((line) => FOOTER.test(line))) return false;
  const report = wordsOf(
    lines
      .slice(0, end + 1)
      .filter((line) => !SUMMARY.test(line))
      .join("\n"),
  );
  // Only the end of a step's log is kept, which may have lost a test's name but still have the place where it failed.
  const hasPlaceOf = (test: Failure) => {
    const place = getOrMake(places, test, () => sourcePlaceOf(test.message ?? ""));
    return place !== null && report.includes(wordsOf(`${place.file.split("/").at(-1)}:${place.line}`));
  };
  return tests.some((test) => !isStep(test) && (report.includes(wordsOf(test.name)) || hasPlaceOf(test)));
}

/** Whether one of a run's failures says no more than that the tests which it ran failed. */
export function onlyRanTests(failure: Failure, failures: readonly Failure[]): boolean {
  const { name, message } = failure;
  if (TEST_STEP.test(name) && (!message || onlyExited(failure))) return true;
  if (CI_OPERATOR_STEP.test(name) && /^\s*--- FAIL: /m.test(message ?? "")) return true;
  if (isWrapper(failure) && endsOnReport(failure, failures)) return true;
  return (isStep(failure) || /^Test\w*$/.test(name)) && TESTS_FAILED.test(message ?? "");
}
