import type { Context } from "@/lib/config/context";
import type { Side } from "@/lib/contracts/common";
import type { ChangePoint } from "@/lib/contracts/jobs";
import { findErrorTitles } from "@/lib/db/failures";
import type { Job } from "@/lib/db/jobs";
import { NO_TRACE } from "@/lib/domain/pull/blame";
import { loadHistory, type History } from "@/lib/history";
import { total } from "@/lib/stats/counts";
import { withoutOutages } from "../failure/figures";

const CANDIDATES = 30;
const MAX_NAMED = 3;
/** An error is named if its own rise or fall is at least this share of the rate's. */
const LEAST_SHARE = 0.25;

const rangeOf = ({ from, to }: Side) => ({ from: Date.parse(from!), to: Date.parse(to!) });

/** Adds to each shift the errors that came or went with it, by the two stretches that meet there. */
export async function withErrorsBehind(context: Context, job: Job, shifts: readonly ChangePoint[]) {
  const explained: ChangePoint[] = [];
  for (const shift of shifts) {
    const load = async (side: Side) => withoutOutages(context, await loadHistory(context, [job], rangeOf(side)));
    explained.push({ ...shift, errors: await errorsBehind(shift, await load(shift.before), await load(shift.after)) });
  }
  return explained;
}

async function errorsBehind({ before, after, branch }: ChangePoint, earlier: History, later: History) {
  const drop = before.rate! - after.rate!;
  const { items } = (drop > 0 ? later : earlier).rankErrors({ offset: 0, limit: CANDIDATES });
  const ids = items.map(({ id }) => id).filter((id) => id !== NO_TRACE);
  const failedRuns = (history: History) =>
    history.findRunsWithErrors(ids).map((runs) => runs.filter((run) => !run.passed && run.branch === branch).length);
  const [runsBefore, runsAfter] = [failedRuns(earlier), failedRuns(later)];
  const named = ids
    .map((id, index) => ({ id, runsBefore: runsBefore[index]!, runsAfter: runsAfter[index]! }))
    .map((error) => ({ error, share: (error.runsAfter / total(after) - error.runsBefore / total(before)) / drop }))
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share)
    .slice(0, MAX_NAMED)
    .map(({ error }) => error);
  const titles = await findErrorTitles(named.map(({ id }) => id));
  return named.map((error) => ({ ...error, title: titles.get(error.id) ?? "" }));
}
