import { joined } from "@/lib/base/collections";
import { mapWithPauses } from "@/lib/base/pauses";
import { DAY, DEFAULT_WINDOW } from "@/lib/base/time";
import type { Context } from "@/lib/config/context";
import { keepingUpWith, loadWholeHistory, type History } from "@/lib/history";
import { searchedSeriesOf } from "@/lib/judge/outage/events";
import { judgeOutages } from "@/lib/judge/outage/judge-outages";
import type { OutageJudgement } from "@/lib/judge/outage/outage";
import { seriesOf } from "@/lib/judge/status/series";
import { offThread } from "./off-thread";
import { findJudgement, type Asked } from "./stored";

/** A repo's or a branch's window ends a little before that of all jobs as a rule, and the same search serves it. */
const USUAL_LAG = 3 * DAY;
/** A streak of failures that was going when the search begins is followed this far back. */
const EARLIER = { length: DEFAULT_WINDOW, runs: 100 };

const usualStart = (history: History) => Math.max(0, history.newestStart() - DEFAULT_WINDOW - USUAL_LAG);

/** They are searched for in all jobs, so that narrowing a page changes none. */
const judgeSince = offThread("outages", async (context, given: number, asOf?: number) => {
  const history = await loadWholeHistory(context, asOf);
  const from = Math.min(given, usualStart(history));
  const searched = await mapWithPauses(history.jobs, (job) =>
    seriesOf(history.ofJob(job, { moment: from, ...EARLIER })).map((series) => searchedSeriesOf(series, from)),
  );
  return judgeOutages(joined(searched));
});

export async function askOutages(context: Context, from = Infinity): Promise<Asked<OutageJudgement[]>> {
  const history = await loadWholeHistory(context);
  return {
    subject: from >= usualStart(history) ? "latest" : String(from),
    inputs: history.stamp,
    lagsAt: history.lagsAt,
    judge: () => judgeSince(keepingUpWith(history, context), from),
  };
}

/** The outages since a time, or else those of the latest window. Oldest first. */
export async function findOutages(context: Context, from = Infinity, asOf?: number): Promise<OutageJudgement[]> {
  const outages =
    asOf === undefined
      ? await findJudgement("outage", await askOutages(context, from))
      : await judgeSince(context, from, asOf);
  return outages.filter(({ to }) => from === Infinity || to >= from);
}
