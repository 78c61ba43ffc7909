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
/** Other runners' summaries count only in a step, since a test may run such a runner and fail for its own reason. */
const SUMMARY = new RegExp(
  [
    // Jest, Vitest, Playwright and Mocha.
    String.raw`^ *(?:Test(?:s| Suites| Files):? +[1-9]\d* failed\b|[1-9]\d* fail(?:ed|ing)$)`,
    // gotestsum, RSpec, Minitest and Gradle.
    String.raw`^(?:DONE )?\d+ (?:tests?|examples?|runs?)\b.*, [1-9]\d* fail(?:ures?|ed)\b`,
    // Maven, pytest, unittest and Cargo.
    String.raw`\bTests run: \d+, Failures: (?:0, Errors: )?[1-9]|^=+ (?:\d+ \w+, )*[1-9]\d* errors? in \d`,
    String.raw`^FAILED \((?:failures|errors)=|^test result: FAILED`,
  ].join("|"),
  "m",
);

export const onlyExited = ({ message }: Failure): boolean =>
  message !== null && message.length < 2000 && EXIT.test(message);

export const isStep = ({ suite, classname, name }: Failure): boolean =>
  STEP_RUNNER.test(classname || suite) || STEP.test(name) || TEST_STEP.test(name) || CI_OPERATOR_STEP.test(name);

/** kubetest marks the steps that it stopped, or that came after that. */
export const wasCutShort = (failure: Failure): boolean =>
  isStep(failure) && onlyExited(failure) && / \((?:interrupted|terminated)\): /.test(failure.message!);

/** Whether a failure leaves its cause to the log. A step that was killed does, but is no victim for that. */
export const hidesCause = (failure: Failure): boolean =>
  onlyExited({ ...failure, message: failure.message?.replace(/^failed in step \S+\n/, "") ?? null }) ||
  (isStep(failure) && /^(?:[^\n:]*: )?signal: [a-z ]+$/.test(failure.message ?? ""));

/** Whether a failure says no more than that the tests which it ran failed. */
export function onlyRanTests(failure: Failure): boolean {
  const { name, message } = failure;
  if (TEST_STEP.test(name) && (!message || onlyExited(failure))) return true;
  if (CI_OPERATOR_STEP.test(name) && /^\s*--- FAIL: /m.test(message ?? "")) return true;
  if (isWrapper(failure) && SUMMARY.test(message ?? "")) return true;
  return (isStep(failure) || /^Test\w*$/.test(name)) && TESTS_FAILED.test(message ?? "");
}
