import { ENDINGS, SUITE_STOPPED } from "@/lib/domain/failure/endings";
import { linesOf } from "@/lib/domain/failure/lines";
import { errorInLog } from "@/lib/domain/failure/readers/build-log";
import { LOG_FOLLOWS } from "@/lib/domain/failure/readers/step-log";
import { SUITE_TIMED_OUT } from "@/lib/domain/failure/victims";
import type { RunRecord, TestResult } from "@/lib/domain/run/run-record";
import { clipFailureText, plainText } from "@/lib/base/text";
import type { BuildLog } from "./build-log";
import { commandOutputs, namesCommand } from "./command-output";
import { onlyExited } from "./junit/steps";
import type { ProwFiles } from "./prow-json";

type RunSoFar = Pick<RunRecord, "result" | "tests" | "reports" | "startedAt" | "finishedAt" | "timeoutSeconds"> & {
  /** Why its test runner stopped early. */
  failureText?: string | null;
  /** Its CI system says so. */
  timedOut?: boolean;
};

export const isFailed = ({ status }: TestResult) => status === "failed";

/** The failure that hides why a run failed: one that tells only how a command ended, where no test tells more. */
function wrapperIn(tests: readonly TestResult[]): TestResult | undefined {
  const [only, ...others] = tests.filter(isFailed);
  return only && others.length === 0 && onlyExited(only) ? only : undefined;
}

/** Whether a failed run's tests say why it failed, so that its log need not. */
export const testsSayWhy = (tests: readonly TestResult[]): boolean =>
  tests.some(isFailed) && !wrapperIn(tests) && !tests.filter(isFailed).some(namesCommand);

/** A run's tests, with the log behind each failure that hides its cause: its own command's lines where the log marks
 * them, and else the log's end if no other test failed. */
export function withLogBehindWrapper(tests: TestResult[], log?: BuildLog): TestResult[] {
  if (!log) return tests;
  const outputs = commandOutputs(tests.filter(isFailed), log.tail);
  const wrapper = wrapperIn(tests);
  if (wrapper && !outputs.has(wrapper)) outputs.set(wrapper, log.tail);
  return tests.map((test) => {
    const output = outputs.get(test);
    if (!output || !errorInLog(linesOf(output))) return test;
    return { ...test, message: clipFailureText([test.message, LOG_FOLLOWS, output].join("\n")) };
  });
}

/** How a failed run failed, and the text that says whatever its tests do not. */
export function howItFailed(
  run: RunSoFar,
  files: ProwFiles = {},
  log?: BuildLog,
): Pick<RunRecord, "failureKind" | "failureText"> {
  if (run.result !== "failed") return { failureKind: null, failureText: null };
  const hasFailedTest = run.tests.some(isFailed);
  // Fail-fast stops a suite because a test failed, but time runs out whether or not one did.
  const besideTests = run.failureText === SUITE_STOPPED + SUITE_TIMED_OUT ? run.failureText : null;
  const explain = (...lines: (string | null | undefined)[]) =>
    hasFailedTest ? besideTests : clipFailureText(plainText(lines.filter(Boolean).join("\n")));

  const failedClone = files["clone-records.json"]?.find(({ failed }) => failed);
  if (failedClone) {
    const { command, output, error } = failedClone.commands?.findLast((step) => step.error) ?? {};
    const isConflict = failedClone.commands?.some((step) => /CONFLICT|Automatic merge failed/.test(step.output ?? ""));
    return {
      failureKind: "clone",
      failureText: explain(isConflict ? ENDINGS.conflict : ENDINGS.clone, command, output, error),
    };
  }
  const seconds = run.startedAt !== null && run.finishedAt !== null ? (run.finishedAt - run.startedAt) / 1000 : 0;
  if (run.timedOut || log?.timedOut || seconds >= (run.timeoutSeconds ?? Infinity)) {
    return { failureKind: "timeout", failureText: explain(ENDINGS.timeout, log?.tail) };
  }
  if (hasFailedTest) return { failureKind: "tests", failureText: besideTests };
  // The failed test may be in the part of a file that could not be read.
  const isCertain = run.reports.every(({ problem }) => problem === null);
  const failureText = explain(podEnding(files), run.failureText, log?.tail || failedInitContainer(files));
  return { failureKind: isCertain ? "outside" : null, failureText };
}

function podEnding(files: ProwFiles): string | undefined {
  const { reason, initContainerStatuses = [], containerStatuses = [] } = files["podinfo.json"]?.pod?.status ?? {};
  if (reason === "Evicted") return ENDINGS.evicted;
  const wasKilled = [...initContainerStatuses, ...containerStatuses].some(
    ({ state }) => state?.terminated?.reason === "OOMKilled",
  );
  return wasKilled ? ENDINGS.outOfMemory : undefined;
}

/** A pod that never reached its test container uploads no log, but Kubernetes keeps the end of the init container's. */
function failedInitContainer(files: ProwFiles): string | undefined {
  for (const { name = "", state } of files["podinfo.json"]?.pod?.status?.initContainerStatuses ?? []) {
    const { terminated, waiting } = state ?? {};
    const failed = `The init container ${name} failed`;
    if (terminated?.exitCode) return `${failed} with exit code ${terminated.exitCode}:\n${terminated.message ?? ""}`;
    if (waiting?.message) return `${failed} to start: ${waiting.message}`;
  }
  return undefined;
}
