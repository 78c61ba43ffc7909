import { CI_OPERATOR_STEP, STEP_RUNNER, TEST_STEP } from "@/lib/domain/run/steps";
import type { JUnitCase } from "../junit-case";

type Failure = Pick<JUnitCase, "suite" | "classname" | "name" | "message">;

const STEP =
  /^(?:kubetest2?[. ])?(?:Build|Stage|Extract|(?:Is)?Up|(?:Deferred )?(?:Tear)?Down(?: Previous)?|DumpClusterLogs.*)$/;
/** One line that tells only that a command failed. */
const EXIT = /^(?:error during .*|.*\bexit(?:ed with)? (?:error |exit )?(?:status|code):? -?\d+\)?\.?)$/i;
/** The summary with which a test runner ends, as a step's log or Go's test around a Ginkgo suite quotes it. */
const TESTS_FAILED =
  /^(?:Failing tests|Blocking test failures):$|\b[1-9]\d* (?:blocking )?fail, \d|^\W*FAIL! -.* Failed \||^=+ [1-9]\d* failed|failed due to a MonitorTest failure/m;

export const onlyExited = ({ message }: Failure): boolean =>
  message !== null && message.length < 2000 && EXIT.test(message);

export const isStep = ({ suite, classname, name }: Failure): boolean =>
  STEP_RUNNER.test(classname || suite) || STEP.test(name) || TEST_STEP.test(name) || CI_OPERATOR_STEP.test(name);

/** Whether a failure says no more than that the tests which it ran failed. */
export function onlyRanTests(failure: Failure): boolean {
  const { name, message } = failure;
  if (TEST_STEP.test(name) && (!message || onlyExited(failure))) return true;
  if (CI_OPERATOR_STEP.test(name) && /^\s*--- FAIL: /m.test(message ?? "")) return true;
  return (isStep(failure) || /^Test\w*$/.test(name)) && TESTS_FAILED.test(message ?? "");
}
