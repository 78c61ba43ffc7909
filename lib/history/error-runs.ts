import type { Context } from "@/lib/config/context";
import type { SummarisedJob } from "@/lib/db/jobs";
import type { PullName } from "@/lib/domain/run/pull";
import { isSameRepo } from "@/lib/domain/run/run";
import { findHits, loadSpans } from "./hits";

export interface ErrorRun {
  jobId: number;
  at: number;
}

/** For each of these errors, the runs outside a PR that met it. A common error is in thousands. */
export async function findErrorRunsOutside(
  context: Context,
  jobs: readonly SummarisedJob[],
  errorIds: readonly string[],
  { repo, pull: own, ...range }: PullName & { from: number; to: number; asOf?: number },
): Promise<Map<string, ErrorRun[]>> {
  if (errorIds.length === 0) return new Map();
  const found = findHits(await loadSpans(context, jobs, range), "error", errorIds).map((hits) =>
    hits.flatMap(({ span: { job, ledger }, failures }) =>
      failures.flatMap(({ place, pull }, index) => {
        const batch = ledger.batches[place];
        const isOwn =
          (pull === own || batch?.includes(own)) && isSameRepo(ledger.contexts[ledger.contextOf[place]!]!.repo, repo);
        // A batch whose PRs are not known may hold this one.
        if (isOwn || batch?.length === 0 || place === failures[index - 1]?.place) return [];
        return { jobId: job.id, at: ledger.at[place]! };
      }),
    ),
  );
  return new Map(errorIds.map((id, index) => [id, found[index]!]));
}
