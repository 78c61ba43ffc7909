import { shortHash } from "@/lib/base/hash";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { findJobs, type Job } from "@/lib/db/jobs";
import { loadHistory, type History } from "@/lib/history";
import { judgeOutages } from "@/lib/judge/outage/judge-outages";
import type { OutageJudgement } from "@/lib/judge/outage/outage";
import { seriesOf } from "@/lib/judge/standing/series";
import { offThread } from "./off-thread";
import { findJudgement, orLately, type Asked } from "./stored";

/** A repo's or a branch's window ends a little before that of all jobs as a rule, and the same search serves it. */
const USUAL_LAG = 3 * DAY;
/** A streak of failures that was going when the search begins is followed this far back. */
const EARLIER = { length: DEFAULT_WINDOW, runs: 100 };

const usualStart = (history: History) => Math.max(0, history.newestStart() - DEFAULT_WINDOW - USUAL_LAG);

/** They are searched for in all jobs, so that narrowing a page changes none. */
export function askOutages(
  { now }: Context,
  history: History,
  jobs: readonly Job[],
  from = usualStart(history),
): Asked<OutageJudgement[]> {
  return {
    subject: from === usualStart(history) ? "latest" : String(from),
    inputs: orLately(history, now, () => shortHash(history.stampOf(jobs))),
    judge: () =>
      judgeOutages(
        jobs.flatMap((job) => seriesOf(history.ofJob(job, { moment: from, ...EARLIER }))),
        from,
      ),
  };
}

async function ask(context: Context, from: number, asOf?: number) {
  const jobs = await findJobs();
  const history = await loadHistory(context, jobs, { from: 0, to: asOf, asOf });
  return askOutages(context, history, jobs, Math.min(from, usualStart(history)));
}

const judgeOutagesAt = offThread("outages", async (context, from: number, asOf: number) =>
  (await ask(context, from, asOf)).judge(),
);

/** The outages since a time, or else those of the latest window. Oldest first. */
export async function findOutages(context: Context, from = Infinity, asOf?: number): Promise<OutageJudgement[]> {
  const outages =
    asOf === undefined
      ? await findJudgement("outage", await ask(context, from))
      : await judgeOutagesAt(context, from, asOf);
  return outages.filter(({ to }) => from === Infinity || to >= from);
}
