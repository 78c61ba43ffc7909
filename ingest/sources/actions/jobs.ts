import type { Result } from "@/lib/domain/run/run";
import { matrixLabels } from "../pipelines/legs";
import type { ListedJob } from "./answers";

export type StartedJob = ListedJob & { started_at: number };

/** A job that timed out is listed as cancelled, and only its annotations tell. */
const RESULTS: Record<string, Result> = {
  success: "passed",
  failure: "failed",
  timed_out: "failed",
  cancelled: "aborted",
};

export const resultOf = ({ status, conclusion }: ListedJob): Result | null =>
  (status === "completed" && RESULTS[conclusion ?? ""]) || null;

/** Every job has a start, even one that was cancelled in the queue. */
function hasRun(job: ListedJob): job is StartedJob {
  if (job.started_at === null) return false;
  if (job.status !== "completed") return job.status === "in_progress";
  return resultOf(job) === "passed" || (resultOf(job) !== null && (job.steps.length > 0 || Boolean(job.runner_name)));
}

/** The jobs that ran. A re-run lists the jobs that it left alone again, with new IDs and their old times. */
export function jobsThatRan(listed: readonly ListedJob[]): StartedJob[] {
  const firstAttempt = new Map<string, number>();
  return listed
    .toSorted((a, b) => a.run_attempt - b.run_attempt)
    .filter(hasRun)
    .filter(({ name, run_attempt: attempt, created_at, started_at, completed_at }) => {
      const key = `${started_at} ${completed_at} ${name}`;
      if (!firstAttempt.has(key)) firstAttempt.set(key, attempt);
      return firstAttempt.get(key) === attempt && (attempt === 1 || (completed_at ?? Infinity) >= created_at);
    });
}

/** Splits `test (ubuntu, 20)` into a job and its leg. A called workflow's job follows its caller's after a slash, and
 * each may have a matrix. GitHub cuts a long name off with dots. */
export function splitName(name: string) {
  const values: string[] = [];
  const job = name.replace(/(?<=\S) \((.+?)(?:\)(?=$| \/ )|\.\.\.$)/g, (_, leg: string) => {
    values.push(...leg.split(", "));
    return "";
  });
  return { job: job.trim() || "unnamed", labels: matrixLabels(values) };
}
