import type { Result } from "@/lib/domain/run/run";
import type { ListedJob } from "./answers";

export type StartedJob = ListedJob & { started_at: number };

const RESULTS: Record<string, Result> = { success: "passed", failed: "failed", canceled: "aborted" };
const TIMEOUTS = ["job_execution_timeout", "server_timeout_running"];
/** Any other reason lies with the runner or with GitLab, and says nothing of the code. */
const OWN_FAULTS = ["script_failure", "test_failure", "unknown_failure", ...TIMEOUTS];
const UNDER_WAY = ["running", "canceling"];

export const hasRun = (job: ListedJob): job is StartedJob =>
  job.started_at != null && (Object.hasOwn(RESULTS, job.status) || UNDER_WAY.includes(job.status));

export const hasTimedOut = ({ status, failure_reason: reason }: ListedJob): boolean =>
  status === "failed" && TIMEOUTS.includes(reason ?? "");

export const resultOf = ({ status, failure_reason: reason }: ListedJob): Result | null =>
  status === "failed" && reason && !OWN_FAULTS.includes(reason) ? "error" : (RESULTS[status] ?? null);

/** GitLab names a matrix's legs `test: [ubuntu, 20]`, and the shards of `parallel: 3` `test 1/3`. */
export function splitName(name: string): { job: string; values: string[]; shard?: string } {
  const [, ofMatrix, leg] = /^(.+?): \[(.*)\]$/s.exec(name) ?? [];
  if (ofMatrix) return { job: ofMatrix, values: leg!.split(", ") };
  const [, sharded, shard] = /^(.+) (\d+\/\d+)$/s.exec(name) ?? [];
  return { job: sharded ?? name, values: [], shard };
}
