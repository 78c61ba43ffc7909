import { findVerdicts } from "@/lib/answers/verdicts";
import { withoutLag, type Context } from "@/lib/config/context";
import type { ChangeQuery } from "@/lib/contracts/changes";
import type { Badge } from "@/lib/contracts/pasting";
import { badgeOfChange, badgeOfComparison, badgeOfJob } from "@/lib/render/words/badge-words";
import { reportChange } from "../change/changes";
import { jobsOfChange, requireChange, withJobOfPull } from "../change/find-change";
import { reportOverall } from "../change/overall";
import { placeJobOfChange } from "../change/place-change";
import { getJob } from "../job/jobs";

export async function getJobBadge(context: Context, { job }: { job: string }): Promise<Badge> {
  return badgeOfJob(await getJob(context, { job }), context.config.target);
}

export async function getChangeBadge(
  context: Context,
  { id, job, ...window }: ChangeQuery & { job?: string },
): Promise<Badge> {
  const change = await withJobOfPull(context, await requireChange(context, id), job);
  if (job !== undefined) {
    const { comparisons } = await reportChange(context, await placeJobOfChange(context, change, window, job));
    return badgeOfComparison(comparisons[0]!);
  }
  const synthetic = (await jobsOfChange(context, change)).some((one) => one.synthetic);
  const [judgement] = await findVerdicts(withoutLag(context), [change], window);
  return badgeOfChange(await reportOverall(context, change, judgement!, window, synthetic), synthetic);
}
