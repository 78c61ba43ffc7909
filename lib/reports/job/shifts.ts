import type { Context } from "@/lib/config/context";
import type { Page, Paging } from "@/lib/contracts/common";
import type { ChangePoint } from "@/lib/contracts/jobs";
import { findChangePoints } from "@/lib/db/jobs";
import { findRuns } from "@/lib/db/runs";
import { compareUrl } from "@/lib/contracts/links";
import type { Run } from "@/lib/domain/run/run";
import { byBranch, steadyStretches } from "@/lib/domain/run/stretches";
import { toIso } from "@/lib/base/time";
import { requireJob } from "./jobs";
import { paged } from "../paging";
import { sideOfRuns } from "../side";

/** Where a job's pass rate shifted on each of its branches, oldest first. */
export function changePointsOf(runs: readonly Run[]): ChangePoint[] {
  const points = [...byBranch(runs)].flatMap(([branch, onBranch]) => {
    const stretches = steadyStretches(onBranch);
    const starts = stretches.map((stretch, index) => (index === 0 ? 0 : onBranch.indexOf(stretch[0]!)));
    const sides = starts.map((start, index) => sideOfRuns(onBranch.slice(start, starts[index + 1])));
    return stretches.slice(1).map((stretch, index) => {
      const [last, first] = [stretches[index]!.at(-1)!, stretch[0]!];
      const [from, to] = [last.commit, first.commit];
      const commits = from && to ? { from, to, url: from === to ? null : compareUrl(first, from, to) } : null;
      return {
        buildId: first.buildId,
        at: toIso(first.at),
        before: sides[index]!,
        after: sides[index + 1]!,
        branch,
        commits,
      };
    });
  });
  return points.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

export async function changePointsOfJob(context: Context, jobId: number): Promise<ChangePoint[]> {
  return ((await findChangePoints(jobId)) as ChangePoint[] | null) ?? changePointsOf(await findRuns(context, jobId));
}

export async function listChangePoints(
  context: Context,
  { job, ...paging }: { job: string } & Paging,
): Promise<Page<ChangePoint>> {
  return paged(await changePointsOfJob(context, (await requireJob(context, job)).id), paging);
}
