import { distinct, groupBy, joined } from "@/lib/base/collections";
import { shortHash } from "@/lib/base/hash";
import { mapWithPauses } from "@/lib/base/pauses";
import type { Context } from "@/lib/config/context";
import { groupMatcher } from "@/lib/config/groups";
import type { Job } from "@/lib/db/jobs";
import { keepingUpWith, loadWholeHistory } from "@/lib/history";
import {
  judgeRegressions,
  REGRESSION_SIDES,
  tallyTests,
  type RegressionJudgement,
} from "@/lib/judge/regression/judge-regressions";
import { isInOutage } from "@/lib/judge/status/rate";
import { keyOfBranch, seriesOf, type SeriesName } from "@/lib/judge/status/series";
import { offThread } from "./off-thread";
import { findStatusesIn } from "./statuses";
import { findJudgement, type Asked } from "./stored";
import { outagesOf } from "./surroundings";

export { REGRESSION_SIDES };

/** A series, by its job and its branch. */
type Place = Omit<SeriesName, "labels">;

const REACH = REGRESSION_SIDES.recent + REGRESSION_SIDES.before;

/** Of the `places`, or else of every series. The week ends with their newest run. Declared outages are left out. */
const judgeIn = offThread("regressions", async (context, places: readonly Place[] | undefined, asOf?: number) => {
  const keys = places && new Set(places.map(keyOfBranch));
  const whole = await loadWholeHistory(context, asOf);
  const history = whole.narrowedTo(0, (job, branch) => keys?.has(keyOfBranch({ job, branch })) ?? true);
  const end = history.newestStart();
  const tallies = await mapWithPauses(jobsOf(whole.jobs, places), (job) => {
    const outages = outagesOf(job.name, context.config);
    const own = history.ofJob(job, { moment: end - REACH, length: 0, runs: 0 });
    const runs = own.runs.filter((run) => !isInOutage(run, outages));
    return seriesOf({ ...own, runs }).flatMap((series) => tallyTests(series, end));
  });
  return judgeRegressions(joined(tallies));
});

function jobsOf(all: readonly Job[], places: readonly Place[] | undefined): readonly Job[] {
  const names = places && new Set(places.map(({ job }) => job));
  return names ? all.filter(({ name }) => names.has(name)) : all;
}

async function askRegressions(context: Context, places?: readonly Place[]): Promise<Asked<RegressionJudgement[]>> {
  const { outages, aliases } = context.config;
  const history = await loadWholeHistory(context);
  return {
    subject: places ? shortHash(distinct(places.map(keyOfBranch))) : "all",
    inputs: shortHash([places ? history.stampOf(jobsOf(history.jobs, places)) : history.stamp, outages, aliases]),
    lagsAt: history.lagsAt,
    judge: () => judgeIn(keepingUpWith(history, context), places),
  };
}

/** Of every series, and of those of each repo and each group, which are what boards mostly show. */
export async function askUsualRegressions(context: Context): Promise<Asked<RegressionJudgement[]>[]> {
  const { config } = context;
  const all = (await findStatusesIn(context, await loadWholeHistory(context))).flatMap(({ series }) => series);
  const scopes = [
    ...groupBy(all, ({ repo }) => repo?.toLowerCase()).values(),
    ...config.groups.map(({ name }) => groupMatcher(name, config)).map((isIn) => all.filter(({ job }) => isIn(job))),
  ].filter(({ length }) => length > 0 && length < all.length);
  const asked = await Promise.all([undefined, ...scopes].map((places) => askRegressions(context, places)));
  return [...new Map(asked.map((one) => [one.subject, one])).values()];
}

/** The tests that got worse, now or at a time. */
export async function findRegressions(
  context: Context,
  places?: readonly Place[],
  asOf?: number,
): Promise<RegressionJudgement[]> {
  return asOf === undefined
    ? findJudgement("regression", await askRegressions(context, places))
    : judgeIn(context, places, asOf);
}
