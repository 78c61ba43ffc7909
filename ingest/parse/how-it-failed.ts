import { ENDINGS } from "@/lib/domain/failure/failure-label";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { clipFailureText, plainText } from "@/lib/base/text";
import type { BuildLog } from "./build-log";
import type { ProwFiles } from "./prow-json";

type RunSoFar = Pick<RunRecord, "result" | "tests" | "reports" | "startedAt" | "finishedAt" | "timeoutSeconds"> & {
  /** Why its test runner stopped early. */
  failureText?: string | null;
  /** Its CI system says so. */
  timedOut?: boolean;
};

/** How a failed run failed and, unless a test says why, the text that does. */
export function howItFailed(
  run: RunSoFar,
  files: ProwFiles = {},
  log?: BuildLog,
): Pick<RunRecord, "failureKind" | "failureText"> {
  if (run.result !== "failed") return { failureKind: null, failureText: null };
  const hasFailedTest = run.tests.some(({ status }) => status === "failed");
  const explain = (...lines: (string | null | undefined)[]) =>
    hasFailedTest ? null : clipFailureText(plainText(lines.filter(Boolean).join("\n")));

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
  if (hasFailedTest) return { failureKind: "tests", failureText: null };
  // The failed test may be in the part of a file that could not be read.
  const isCertain = run.reports.every(({ problem }) => problem === null);
  return {
    failureKind: isCertain ? "outside" : null,
    failureText: explain(podEnding(files), run.failureText, log?.tail),
  };
}

function podEnding(files: ProwFiles): string | undefined {
  const status = files["podinfo.json"]?.pod?.status;
  if (status?.reason === "Evicted") return ENDINGS.evicted;
  const wasKilled = status?.containerStatuses?.some(({ state }) => state?.terminated?.reason === "OOMKilled");
  return wasKilled ? ENDINGS.outOfMemory : undefined;
}
