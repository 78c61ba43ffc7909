import { linesOf } from "@/lib/domain/failure/lines";
import { ownLines } from "@/lib/domain/failure/readers/log-lines";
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
/** The same of Jest and Vitest, gotestsum and Minitest, pytest, and unittest. */
const SUMMARY =
  /^(?:Tests:? +[1-9]\d* failed\b|(?:DONE )?\d+ (?:tests?|runs?)\b.*, [1-9]\d* failures?\b|=+ (?:\d+ \w+, )*[1-9]\d* errors? in \d|FAILED \((?:failures|errors)=)/;
/** What Jest, Vitest and ci-operator print below a summary. */
const FOOTER = /^(?:Snapshots:|Time:|Ran all test suites|Start at |Duration |Link to step )/;

export const onlyExited = ({ message }: Failure): boolean =>
  message !== null && message.length < 2000 && EXIT.test(message);

export const isStep = ({ suite, classname, name }: Failure): boolean =>
  STEP_RUNNER.test(classname || suite) || STEP.test(name) || TEST_STEP.test(name) || CI_OPERATOR_STEP.test(name);

/** kubetest marks the steps that it stopped, or that came after that. */
export const wasCutShort = (failure: Failure): boolean =>
  isStep(failure) && onlyExited(failure) && / \((?:interrupted|terminated)\): /.test(failure.message!);

const wordsOf = (text: string) => ` ${text.match(/[\p{L}\d_]+/gu)?.join(" ")} `;

export function namesTest(log: string, tests: readonly Failure[]): boolean {
  const words = wordsOf(log);
  return tests.some((test) => !isStep(test) && words.includes(wordsOf(test.name)));
}

/** Whether a step ended on a runner's summary of one of these tests. It may have run others, or gone on and failed. */
function endsOnSummary({ message }: Failure, tests: readonly Failure[]): boolean {
  const lines = linesOf(message ?? "");
  const at = lines.findLastIndex((line) => SUMMARY.test(line));
  if (at < 0 || !ownLines(lines.slice(at + 1)).every((line) => FOOTER.test(line))) return false;
  return namesTest(lines.slice(0, at).join("\n"), tests);
}

/** Whether one of a run's failures says no more than that the tests which it ran failed. */
export function onlyRanTests(failure: Failure, failures: readonly Failure[]): boolean {
  const { name, message } = failure;
  if (TEST_STEP.test(name) && (!message || onlyExited(failure))) return true;
  if (CI_OPERATOR_STEP.test(name) && /^\s*--- FAIL: /m.test(message ?? "")) return true;
  if (isWrapper(failure) && endsOnSummary(failure, failures)) return true;
  return (isStep(failure) || /^Test\w*$/.test(name)) && TESTS_FAILED.test(message ?? "");
}
