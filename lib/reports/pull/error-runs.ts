import type { Context } from "@/lib/config/context";
import type { Job } from "@/lib/db/jobs";
import type { PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { loadHistory } from "@/lib/history";

export interface ErrorRun {
  jobId: number;
  at: number;
}

/** For each of these errors, the runs outside a PR that met it. A common error is in thousands. */
export async function findErrorRunsOutside(
  context: Context,
  jobs: readonly Job[],
  errorIds: readonly string[],
  { repo, pull: own, ...range }: PullName & { from: number; to: number; asOf?: number },
): Promise<Map<string, ErrorRun[]>> {
  if (errorIds.length === 0) return new Map();
  const found = (await loadHistory(context, jobs, range)).findRunsWithErrors(errorIds).map((runs) =>
    runs.filter((run) => {
      const isOwn = (run.pull === own || run.batch?.includes(own)) && isSameRepo(run.repo, repo);
      // A batch whose PRs are not known may hold this one.
      return !isOwn && run.batch?.length !== 0;
    }),
  );
  return new Map(errorIds.map((id, index) => [id, found[index]!]));
}
