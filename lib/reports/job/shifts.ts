import { offThread } from "@/lib/answers/off-thread";
import { outagesOf } from "@/lib/answers/surroundings";
import { toIso } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import type { Page, Paging, Range } from "@/lib/contracts/common";
import type { ChangePoint } from "@/lib/contracts/jobs";
import { compareUrl } from "@/lib/contracts/links";
import type { Job } from "@/lib/db/jobs";
import { findRunsById } from "@/lib/db/runs";
import { loadHistory } from "@/lib/history";
import { paged } from "../paging";
import { sideOfCounts } from "../side";
import { requireJob } from "./jobs";
import { withErrorsBehind } from "./shift-errors";

/** Where the pass rate shifted on each branch of these jobs, oldest first. */
async function reportShifts(
  context: Context,
  jobs: readonly Job[],
  range: Range,
): Promise<(ChangePoint & { job: string })[]> {
  const shifts = (await loadHistory(context, jobs, range)).findShifts((job) => outagesOf(job, context.config));
  const ids = shifts.flatMap(({ runId, previousRunId }) => [runId, previousRunId]);
  const runs = new Map((await findRunsById(context, ids)).map((run) => [run.id, run]));
  return shifts
    .sort((a, b) => a.after.from - b.after.from)
    .flatMap(({ job, branch, labels, runId, previousRunId, before, after }) => {
      const first = runs.get(runId);
      if (!first) return [];
      const previous = runs.get(previousRunId);
      const [from, to] = [previous?.commit, first.commit];
      const isNewHead = first.pull !== previous?.pull || first.head !== previous.head;
      return {
        job,
        buildId: first.buildId,
        at: toIso(first.at),
        before: sideOfCounts(before, before.from, before.to),
        after: sideOfCounts(after, after.from, after.to),
        branch,
        labels,
        commits: from && to ? { from, to, url: from === to ? null : compareUrl(first, from, to) } : null,
        pull: first.pull !== null && isNewHead ? { repo: first.repo, number: first.pull } : null,
      };
    });
}

const reportPastShifts = offThread("shifts", reportShifts);

/** No shifts are stored for the past, and the search is slow. */
export const listShifts: typeof reportShifts = (context, jobs, range) =>
  (range.asOf === undefined ? reportShifts : reportPastShifts)(context, jobs, range);

export async function listChangePoints(
  context: Context,
  { job: name, ...paging }: { job: string } & Paging,
): Promise<Page<ChangePoint>> {
  const job = await requireJob(context, name);
  const page = paged(await listShifts(context, [job], { from: 0 }), paging);
  return { ...page, items: await withErrorsBehind(context, job, page.items) };
}
