import { oneLine } from "@/lib/base/text";
import { MINUTE } from "@/lib/base/time";
import { labelsOf } from "@/lib/domain/run/labels";
import type { RunRecord } from "@/lib/domain/run/run-record";
import { howItFailed, testsSayWhy, withLogBehindWrapper } from "../../parse/how-it-failed";
import type { Report } from "../../parse/junit";
import { summariseReports } from "../../parse/merge-tests";
import type { Attempt } from "./pipeline";

/** A job's log and its test report are filed a little after it ends. */
const LATE_FILES = 10 * MINUTE;

/** What says which of two readings of a run has more. Tests count for more than a log. */
export const countFiles = (reports: number, hasLog: boolean): number => 2 * reports + Number(hasLog);

/** Reads a run whole. A failed fetch throws, so nothing partial is kept. `uploaded` is what its job sent us itself. */
export async function readAttempt(
  attempt: Attempt,
  place: { bucket: string; fingerprint: string },
  uploaded: { reports: Report[]; log?: string } = { reports: [] },
): Promise<RunRecord> {
  const { job, buildId, startedAt, finishedAt, labels, required, rerunCommand, description, url } = attempt;
  const tested = await attempt.findTested();
  const isOver = attempt.result !== null;
  const found = isOver ? await attempt.readTests() : { reports: [], warnings: [] };
  const reports = found.reports.length > 0 ? found.reports : uploaded.reports;
  const junit = summariseReports(reports, attempt.result);
  const mayHaveFailed = attempt.result === "failed" || attempt.result === "aborted";
  const ending = mayHaveFailed ? await attempt.readEnding(!testsSayWhy(junit.tests)) : { timedOut: false };
  const result = ending.timedOut ? "failed" : attempt.result;
  const log = { tail: ending.log?.tail || uploaded.log || ending.summary || "", timedOut: false };
  const run = { result, startedAt, finishedAt, timeoutSeconds: null, ...junit };
  if (result === "failed") run.tests = withLogBehindWrapper(junit.tests, log);
  const isWhole = result !== "failed" || testsSayWhy(junit.tests) || ending.log !== undefined;
  return {
    ...{ job, buildId, origin: "api", batch: [], context: null, synthetic: false },
    // A run with no result is lost a day after this time, so one that is going keeps its own.
    at: isOver ? (attempt.placedAt ?? startedAt) : startedAt,
    ...{ required, rerunCommand, description, url },
    ...tested,
    labels: tested.labels ? labelsOf(Object.entries({ ...labels, ...tested.labels })) : labels,
    ...run,
    ...howItFailed({ ...run, timedOut: ending.timedOut }, {}, log),
    warnings: [...found.warnings, ending.log?.warning ?? [], ...junit.warnings].flat().map(oneLine),
    stored: {
      ...place,
      path: attempt.pipelineUrl,
      fileCount: countFiles(reports.length, Boolean(ending.log?.tail)),
      settled: isOver && (isWhole || Date.now() - (finishedAt ?? startedAt) > LATE_FILES),
    },
  };
}
